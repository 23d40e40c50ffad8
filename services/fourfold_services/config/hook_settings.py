"""The hooks' settings.

They come from environment variables only, because a settings file comes with a clone and is slow to
read.
"""

import os

from fourfold_services.config import variables

#: The worker's first answer takes about a second, most of it to load the library.
_TIMEOUT = 3.0
#: An edit is not checked while no worker runs, so the worker outlasts a long build or a pause.
_LINGER = 1_800.0
_MAX_SECONDS = 86_400

NOW = "FOURFOLD_NOW"


def timeout() -> float:
    """Return the seconds after which a hook gives up."""
    return _seconds("FOURFOLD_HOOK_TIMEOUT", _TIMEOUT) or _TIMEOUT


def linger() -> float:
    """Return the seconds after which an idle worker exits."""
    return _seconds("FOURFOLD_HOOK_LINGER", _LINGER)


def waits_for_new_worker() -> bool:
    """Whether a hook that starts the worker waits for its answer.

    It does if the user has said how long a hook may take, or if no worker stays for the next hook.
    """
    return bool(os.environ.get("FOURFOLD_HOOK_TIMEOUT")) or not linger()


def guard_mode() -> str:
    """Return what a hook does about an edit that undoes a reason: "refuse", "advise" or "off"."""
    mode = os.environ.get("FOURFOLD_HOOK_GUARD", "").strip().lower()
    return {"advice": "advise", "advise": "advise", "off": "off"}.get(mode, "refuse")


def llm_allowed() -> bool:
    return variables.is_on("FOURFOLD_HOOK_LLM")


def _seconds(name: str, default: float) -> float:
    try:
        seconds = float(os.environ.get(name, ""))
    except ValueError:
        return default
    return seconds if 0 <= seconds <= _MAX_SECONDS else default
