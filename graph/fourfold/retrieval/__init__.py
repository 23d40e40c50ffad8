"""Search, traversal and the other reads."""
