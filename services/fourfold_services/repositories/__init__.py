"""Telling which of a project's repositories a checkout or a folder is."""
