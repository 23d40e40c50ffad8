"""The store as one scope reads it, and a unit of work on it."""
