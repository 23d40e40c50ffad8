"""Tracks which lines each conversation has been shown, so that none is shown twice."""

from fourfold_services.config.hook_files import HookFiles, read_text, remove, short_hash

#: Above 10,000 characters Claude Code gives the model a file's path in place of the text.
AT_START = 9_000
#: An edit should cost the conversation a few hundred tokens at most.
BEFORE_EDIT = 2_000


class Conversation:
    """The lines that one conversation has seen. It stores their checksums, never their text."""

    def __init__(self, hook_paths: HookFiles, session: object, agent: object) -> None:
        # A subagent has not seen what its parent was shown, so it has its own file.
        self._file = hook_paths.file(f"{short_hash(session, agent)}.shown")
        self._new_hashes: list[str] = []

    def forget(self) -> None:
        remove(self._file)

    def unseen_text(self, answer: dict[str, object], max_characters: int) -> str:
        """Return the answer's unseen lines, as many whole ones as fit in `max_characters`.

        A line that does not fit is not offered again for the same file.
        """
        heading, shown = str(answer.get("heading")), set(read_text(self._file).split())
        lines, text = answer.get("lines"), ""
        for line in lines if isinstance(lines, list) else ():
            anywhere, here = short_hash(line), short_hash(heading, line)
            if anywhere in shown or here in shown:
                continue
            # Claude Code counts UTF-16 code units, as JavaScript does.
            longer = f"{text or heading}\n{line}"
            fits = len(longer.encode("utf-16-le", "replace")) <= 2 * max_characters
            text = longer if fits else text
            self._new_hashes.append(anywhere if fits else here)
        return text

    def remember(self) -> None:
        if self._new_hashes:
            with open(self._file, "a") as stream:
                stream.write("".join(f"{checksum}\n" for checksum in self._new_hashes))
