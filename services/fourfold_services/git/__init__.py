"""Reads a repository by running git."""
