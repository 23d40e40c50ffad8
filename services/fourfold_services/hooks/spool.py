"""What is still to be captured: a file for each prompt or transcript, until the store has it."""

import os
import time

from fourfold_services.config.hook_files import HookFiles, mark, save

#: Holds the prompt's text.
PROMPT = ".prompt"
#: Holds only the transcript's path.
TRANSCRIPT = ".transcript"
#: A transcript that has been read, and will be read once more: it can lag behind its hook.
AGAIN = ".again"


def put(place: HookFiles, ending: str, task: dict[str, object]) -> None:
    save(place.file(f"{_prefix()}{time.time_ns():020}-{os.getpid()}{ending}"), task)


def waiting(place: HookFiles, endings: tuple[str, ...] = (PROMPT, TRANSCRIPT)) -> list[str]:
    """Oldest first."""
    prefix, names = _prefix(), sorted(os.listdir(place.folder))
    return [place.file(n) for n in names if n.startswith(prefix) and n.endswith(endings)]


def _prefix() -> str:
    """What was said for one memory waits for that one, with whatever token or password."""
    chosen = [os.environ.get(f"FOURFOLD_{name}") or "" for name in ("STORE", "PROJECT", "AUTHOR")]
    return f"task-{mark(chosen)}-"
