"""Joining the notes that one repository has under two names."""
