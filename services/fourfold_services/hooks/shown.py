"""Tracks which lines each conversation has been shown, so that none is shown twice in one place."""

import os

from fourfold_services.config.hook_files import HookFiles, read_text, remove, short_hash

TYPE_CHECKING = False  # Importing `typing` would slow every hook.
if TYPE_CHECKING:
    from fourfold_services.hooks.parts import Part

_DEFERRED = "-"


class Conversation:
    """The lines that one conversation has seen. It stores checksums of their keys, never text."""

    def __init__(self, hook_paths: HookFiles, session: object, agent: object) -> None:
        # A subagent has not seen what its parent was shown, so it has its own file.
        self._file = hook_paths.file(f"{short_hash(session, agent)}.shown")
        self._start_file = hook_paths.file(f"{short_hash(session)}.began")
        self._owed_file = hook_paths.file(f"{short_hash(session, agent)}.owed")
        self._new_hashes: list[str] = []

    def begin(self) -> None:
        open(self._start_file, "w").close()

    def began(self) -> float:
        """Return the file system's time at which the session began, or 0 if that is not known."""
        try:
            return os.stat(self._start_file).st_mtime
        except OSError:
            return 0

    def owe_start(self, owed: bool) -> None:
        """Note whether the start pack is still to be given, as after a start that timed out."""
        if owed:
            open(self._owed_file, "w").close()
        else:
            remove(self._owed_file)

    def is_owed_start(self) -> bool:
        return os.path.exists(self._owed_file)

    def forget(self) -> None:
        remove(self._file)

    def has_unseen(self, part: "Part") -> bool:
        return bool(self._unseen(part))

    def unseen_text(self, part: "Part") -> str:
        """Return a part with its unseen lines: the first, and as many more as fit in its room.

        A line that does not fit is not offered again under the same key, unless it is deferred.
        """
        rows, left_out = [part["heading"]], 0
        for checksum, line in self._unseen(part).items():
            # Claude Code counts UTF-16 code units, as JavaScript does.
            size = len("\n".join([*rows, line]).encode("utf-16-le", "replace")) // 2
            if fits := len(rows) == 1 or size <= part["room"]:
                rows.append(line)
            left_out += not fits
            self._new_hashes.append(checksum + _DEFERRED * (not fits and "defers" in part))
        if left_out and "more" in part:
            rows.append(f"- {left_out} more: {part['more']}")
        return "\n".join(filter(None, [*rows, part["footer"]]))

    def remember(self) -> None:
        if self._new_hashes:
            with open(self._file, "a") as stream:
                stream.write("".join(f"{checksum}\n" for checksum in self._new_hashes))

    def _unseen(self, part: "Part") -> dict[str, str]:
        shown = set(read_text(self._file).split()) if part["lines"] else set()
        if "defers" in part:
            shown = {checksum.removesuffix(_DEFERRED) for checksum in shown}
        lines = {short_hash(key): line for key, line in part["lines"].items()}
        return {checksum: line for checksum, line in lines.items() if checksum not in shown}
