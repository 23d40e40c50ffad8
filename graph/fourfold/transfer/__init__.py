"""Moves notes between stores and between clones."""
