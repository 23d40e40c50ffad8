"""A memory as an Obsidian vault."""

from fourfold_services.vault.writing import export, follow, write_promoted

__all__ = ["export", "follow", "write_promoted"]
