"""Gives freed memory back to the system."""

import ctypes
from contextlib import suppress


def trim_heap() -> None:
    """Call this after loading something large. glibc would keep what the loading has freed."""
    with suppress(OSError, AttributeError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
