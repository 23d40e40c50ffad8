"""Finds the notes and findings that concern a diff."""
