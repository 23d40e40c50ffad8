"""What clones tell each other, joined so that the order of their meetings leaves no trace."""
