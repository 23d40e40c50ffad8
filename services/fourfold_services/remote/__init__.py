"""A memory that is reached through the team's service, and the routes that serve it."""
