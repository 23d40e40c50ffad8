"""Merges the notes that are stored under two names of one repository."""
