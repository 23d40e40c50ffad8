"""Source files, as what their comments say and what they declare."""
