"""One task of the spool, from what was said to notes in the store."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from fourfold import Atom, InputError, Memory
from fourfold.errors import AccessError
from fourfold.memory.day import MAX_HOLD
from fourfold.model.times import moment
from fourfold.text.secrets import mask
from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks.extract import HeardStatement, named_paths, statements
from fourfold_services.hooks.transcripts import Transcript, TranscriptMessage
from fourfold_services.runtime.project import ProjectContext

#: The tag of what a hook captured.
OVERHEARD = "overheard"
#: While this many await review, nothing more is suggested: a long queue is never read.
MOST_SUGGESTIONS = 10
#: Of one prompt, or one stretch of a transcript.
_SUGGESTED_AT_ONCE = 3
#: With paths, these would come only with their files, though "run x.sh first" is for every task.
_ALWAYS_SHOWN = ("convention", "preference", "procedure")
_HOLDS_REMEMBERED = 100


class CaptureTask(ExitStack):
    """It opens the store only when there is something to put in it."""

    def __init__(
        self, place: HookFiles, task: Mapping[str, Any], workspace: Callable[[], ProjectContext]
    ) -> None:
        super().__init__()
        self._place, self._task, self._find = place, task, workspace

    def run(self) -> None:
        if "prompt" in self._task:
            self._keep([TranscriptMessage("person", self._task["prompt"], self._heard)])
            return
        path = self._task["transcript"]
        bookmark = self._place.file(f"{hook_files.mark(path)}.offset")
        transcript = Transcript(Path(path), **hook_files.load(bookmark))
        self._keep(transcript.messages())
        hook_files.save(bookmark, {"offset": transcript.offset, "tail": transcript.tail})

    @property
    def _heard(self) -> datetime:
        task = self._task
        return moment(task["now"]) if task["now"] else datetime.fromtimestamp(task["heard"], UTC)

    @cached_property
    def _workspace(self) -> ProjectContext:
        return self._find()

    @cached_property
    def _memory(self) -> Memory:
        return self.enter_context(self._workspace.open(create=True))

    def _keep(self, messages: Iterable[TranscriptMessage]) -> None:
        held: tuple[HeardStatement, TranscriptMessage] | None = None
        likely: dict[str, list[HeardStatement]] = {"person": [], "agent": []}
        for message in messages:
            for statement in statements(mask(message.text), message.by):
                if statement.kind == "hold":
                    held = statement, TranscriptMessage(message.by, "", message.at)
                elif statement.marked:
                    self._capture(statement, message.at)
                elif statement not in (own := likely[message.by]):
                    own[:] = [*own, statement][-_SUGGESTED_AT_ONCE:]  # The later word counts.
        if held:
            self._hold(held[0].text[:MAX_HOLD], held[1].at)
        if guesses := [*likely["person"], *likely["agent"]][:_SUGGESTED_AT_ONCE]:
            waiting = self._memory.notes(kinds=["suggestion"], limit=MOST_SUGGESTIONS)
            for statement in guesses[: MOST_SUGGESTIONS - len(waiting)]:
                self._capture(statement)

    def _capture(self, statement: HeardStatement, at: datetime | None = None) -> None:
        """One call each, with its own line as the trace: the rest of a prompt is nobody's note."""
        memory, root = self._memory, self._workspace.root
        named = [] if statement.kind in _ALWAYS_SHOWN else named_paths(statement.text, root)
        atom = Atom(
            content=statement.text,
            kind=statement.kind,
            paths=tuple(named),
            tags=(OVERHEARD,),
            suggested=not statement.marked,
        )
        _unless_refused(
            lambda: memory.capture(
                statement.said,
                [atom],
                by=statement.by,
                overheard=True,
                llm=self._task["llm"],
                at=at,
            )
        )

    def _hold(self, text: str, at: datetime | None) -> None:
        """A transcript is read late, and repeats the prompts: it must not undo a newer hold."""
        memory, task = self._memory, self._task
        thread = task["thread"] or self._workspace.thread
        said, mark = at or self._heard, hook_files.mark(task["session"], text)
        last = hook_files.load(file := self._place.file(f"{hook_files.mark(thread)}.held"))
        if "transcript" in task and mark in last.get("marks", ()):
            return
        ids = [hold.id for hold in memory.notes(kinds=["hold"]) if hold.title == (thread or "main")]
        for hold in memory.get(ids) if ids else ():
            ours = hold.at.isoformat() == last.get("stored")
            if hold.repo == self._workspace.repo and said < (
                moment(last["said"]) if ours else hold.at
            ):
                return

        def replace() -> None:
            if stored := memory.hold(text, thread):
                marks = [*last.get("marks", ()), mark][-_HOLDS_REMEMBERED:]
                times = {"said": said.isoformat(), "stored": stored.at.isoformat()}
                hook_files.save(file, times | {"marks": marks})

        _unless_refused(replace)


def _unless_refused(write: Callable[[], object]) -> None:
    """What a store refuses, such as a purged note, it always will. Another token may be let in."""
    try:
        write()
    except AccessError:
        raise
    except InputError:
        return
