"""Tracks which lines each conversation has been shown, so that none is shown twice in one place."""

import os

from fourfold_services.config.hook_files import HookFiles, read_text, remove, short_hash

TYPE_CHECKING = False  # Importing `typing` would slow every hook.
if TYPE_CHECKING:
    from fourfold_services.hooks.parts import Part


class Conversation:
    """The lines that one conversation has seen. It stores checksums of their keys, never text."""

    def __init__(self, hook_paths: HookFiles, session: object, agent: object) -> None:
        # A subagent has not seen what its parent was shown, so it has its own file.
        self._file = hook_paths.file(f"{short_hash(session, agent)}.shown")
        self._start_file = hook_paths.file(f"{short_hash(session)}.began")
        self._new_hashes: list[str] = []

    def begin(self) -> None:
        open(self._start_file, "w").close()

    def began(self) -> float:
        """Return the file system's time at which the session began, or 0 if that is not known."""
        try:
            return os.stat(self._start_file).st_mtime
        except OSError:
            return 0

    def forget(self) -> None:
        remove(self._file)

    def has_unseen(self, part: "Part") -> bool:
        return bool(self._unseen(part))

    def unseen_text(self, part: "Part") -> str:
        """Return a part with its unseen lines: the first, and as many more as fit in its room.

        A line that does not fit is counted, and is not offered again under the same key.
        """
        unseen, rows = self._unseen(part), [part["heading"]]
        for line in unseen.values():
            # Claude Code counts UTF-16 code units, as JavaScript does.
            size = len("\n".join([*rows, line]).encode("utf-16-le", "replace")) // 2
            rows += [line] * (len(rows) == 1 or size <= part["room"])
        self._new_hashes += unseen
        if (left := len(unseen) + 1 - len(rows)) and part["more"]:
            rows.append(f"- {left} more: {part['more']}")
        return "\n".join(filter(None, [*rows, part["footer"]]))

    def remember(self) -> None:
        if self._new_hashes:
            with open(self._file, "a") as stream:
                stream.write("".join(f"{checksum}\n" for checksum in self._new_hashes))

    def _unseen(self, part: "Part") -> dict[str, str]:
        shown = set(read_text(self._file).split()) if part["lines"] else set()
        lines = {short_hash(key): line for key, line in part["lines"].items()}
        return {checksum: line for checksum, line in lines.items() if checksum not in shown}
