"""The keys by which `fourfold ui` tells its own user from other callers on the same machine."""

import hmac
import secrets
import threading


class OwnerKeys:
    """A page sends `KEY_SUFFIX` as its token, where the suffix is a random one of its own."""

    def __init__(self) -> None:
        self.printed = secrets.token_hex(24)
        """For the terminal. It works in any number of tabs."""
        self.launched = secrets.token_hex(24)
        """For the browser's command line, which other users can read. It works for one tab."""
        self._tab: str | None = None
        self._lock = threading.Lock()

    def admits(self, token: str) -> bool:
        key, _, suffix = token.partition("_")
        if _same(key, self.printed):
            return True
        with self._lock:
            if self._tab is None and suffix and _same(key, self.launched):
                self._tab = token
            return self._tab is not None and _same(token, self._tab)


def _same(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(), known.encode())
