"""Turns git commits into drafts."""
