"""Turns files, commits, events and other services' items into drafts of notes."""
