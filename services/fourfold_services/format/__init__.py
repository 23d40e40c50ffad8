"""Putting notes and replies into words."""
