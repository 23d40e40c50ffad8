"""What of an answer a conversation has not been told yet."""

from fourfold_services.config.hook_files import HookFiles, mark, read, remove

#: Above 10,000 characters Claude Code gives the model a file's path in place of the text.
AT_START = 9_000
#: An edit should cost the conversation a few hundred tokens at most.
BEFORE_EDIT = 2_000


class Conversation:
    """It remembers marks of lines, never their text."""

    def __init__(self, place: HookFiles, session: object, agent: object) -> None:
        # A subagent has heard nothing of what its parent was told.
        self._file = place.file(f"{mark(session, agent)}.shown")
        self._told: list[str] = []

    def forget(self) -> None:
        remove(self._file)

    def news(self, answer: dict[str, object], room: int) -> str:
        """Whole lines only. What has no room is not held over for the next edit of that file."""
        heading, shown = str(answer.get("heading")), set(read(self._file).split())
        lines, text = answer.get("lines"), ""
        for line in lines if isinstance(lines, list) else ():
            anywhere, here = mark(line), mark(heading, line)
            if anywhere in shown or here in shown:
                continue
            # Claude Code counts as JavaScript does.
            longer = f"{text or heading}\n{line}"
            fits = len(longer.encode("utf-16-le", "replace")) <= 2 * room
            text = longer if fits else text
            self._told.append(anywhere if fits else here)
        return text

    def remember(self) -> None:
        if self._told:
            with open(self._file, "a") as stream:
                stream.write("".join(f"{told}\n" for told in self._told))
