"""Where the domains disagree."""
