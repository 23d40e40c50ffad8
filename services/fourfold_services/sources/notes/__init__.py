"""Reads the notes that people and agents keep: conventions files and Obsidian vaults."""
