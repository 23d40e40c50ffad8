"""Plain values: what is written, what is stored and what is read."""
