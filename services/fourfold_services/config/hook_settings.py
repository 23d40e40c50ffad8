"""The hooks' settings.

They come from environment variables only, because a settings file comes with a clone and is slow to
read.
"""

import os

from fourfold_services.config import variables

#: The worker's first answer takes about a second, most of it to load the library.
_TIMEOUT = 3.0
#: A prompt restarts the worker well before the edit that follows it, so this can be short.
_LINGER = 300.0
_MAX_SECONDS = 86_400

NOW = "FOURFOLD_NOW"


def timeout() -> float:
    """Return the seconds after which a hook gives up."""
    return _seconds("FOURFOLD_HOOK_TIMEOUT", _TIMEOUT) or _TIMEOUT


def linger() -> float:
    """Return the seconds after which an idle worker exits."""
    return _seconds("FOURFOLD_HOOK_LINGER", _LINGER)


def llm_allowed() -> bool:
    return variables.is_on("FOURFOLD_HOOK_LLM")


def _seconds(name: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(name, ""))
    except ValueError:
        return default
    return seconds if 0 <= seconds <= _MAX_SECONDS else default
