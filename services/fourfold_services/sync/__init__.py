"""Sharing a memory through the git notes of a remote."""
