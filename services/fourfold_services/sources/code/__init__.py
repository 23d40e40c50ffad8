"""Reads source files: their comments and the names that they declare."""
