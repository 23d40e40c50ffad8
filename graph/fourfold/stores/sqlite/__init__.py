"""The embedded store: one file, safe for several processes at once."""

from fourfold.stores.sqlite.store import SqliteStore

__all__ = ["SqliteStore"]
