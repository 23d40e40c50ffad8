"""Sync between clones, which must reach the same state in any order."""
