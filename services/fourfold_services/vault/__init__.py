"""Writes a memory's notes as an Obsidian vault."""

from fourfold_services.vault.writing import export, follow, remove_withdrawn, write_promoted

__all__ = ["export", "follow", "remove_withdrawn", "write_promoted"]
