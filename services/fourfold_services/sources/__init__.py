"""Readers that turn repositories and documents into drafts of notes."""
