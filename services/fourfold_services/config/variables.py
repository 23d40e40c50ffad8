"""Reads environment variables that switch something on. Hooks import it, so it stays light."""

import os


def is_on(name: str) -> bool:
    return os.environ.get(name, "").strip().lower() in ("1", "true", "yes", "on")
