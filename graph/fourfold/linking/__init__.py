"""Finds the notes that a new note should be linked to, and the evidence for each link."""
