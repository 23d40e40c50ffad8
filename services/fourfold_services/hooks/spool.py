"""The queue of prompts and transcripts to capture. Each is a file until it has been stored."""

import os
import time

from fourfold_services.config.hook_files import HookFiles, save_json, short_hash

#: The suffix of a task that holds the text of a prompt, or of an agent's last reply.
MESSAGE = ".prompt"
#: The suffix of a task that holds a transcript's path.
TRANSCRIPT = ".transcript"
#: The suffix of a transcript that is to be read a second time, since it can lag behind its hook.
AGAIN = ".again"


def put(hook_paths: HookFiles, suffix: str, task: dict[str, object]) -> None:
    save_json(hook_paths.file(f"{_prefix()}{time.time_ns():020}-{os.getpid()}{suffix}"), task)


def waiting_tasks(
    hook_paths: HookFiles, suffixes: tuple[str, ...] = (MESSAGE, TRANSCRIPT)
) -> list[str]:
    """Return the files of the waiting tasks, oldest first."""
    prefix, names = _prefix(), sorted(os.listdir(hook_paths.folder))
    return [hook_paths.file(n) for n in names if n.startswith(prefix) and n.endswith(suffixes)]


def _prefix() -> str:
    """Return a file prefix for the current store, project and author.

    A task waits for that same memory, even if the token or password changes.
    """
    chosen = [os.environ.get(f"FOURFOLD_{name}") or "" for name in ("STORE", "PROJECT", "AUTHOR")]
    return f"task-{short_hash(chosen)}-"
