"""The keys by which `fourfold ui` tells its own user from other callers on the same machine."""

import hmac
import secrets
import threading


class OwnerKeys:
    """Two random keys. A tab sends `KEY_SUFFIX` as its token, with its own random suffix."""

    def __init__(self) -> None:
        self.printed = secrets.token_hex(24)
        """The key that is printed in the terminal. It works in any number of tabs."""
        self.launched = secrets.token_hex(24)
        """The key on the browser's command line. Other users can read that, so it works only for
        the first tab that sends it."""
        self._tab: str | None = None
        self._lock = threading.Lock()

    def accepts(self, token: str) -> bool:
        key, _, suffix = token.partition("_")
        if _equal_in_constant_time(key, self.printed):
            return True
        with self._lock:
            if self._tab is None and suffix and _equal_in_constant_time(key, self.launched):
                self._tab = token
            return self._tab is not None and _equal_in_constant_time(token, self._tab)


def _equal_in_constant_time(given: str, known: str) -> bool:
    return hmac.compare_digest(given.encode(), known.encode())
