"""A memory as an Obsidian vault."""

from fourfold_services.vault.writing import export, write_promoted

__all__ = ["export", "write_promoted"]
