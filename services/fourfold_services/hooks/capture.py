"""Runs one task from the spool: it stores the statements of a prompt or transcript as notes."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from fourfold import Atom, InputError
from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.memory.captures import MAX_HOLD
from fourfold.model.kinds import KINDS
from fourfold.model.times import moment
from fourfold.text.secrets import mask
from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks.extract import ExtractedStatement, extract_statements, named_paths
from fourfold_services.hooks.transcripts import Transcript, TranscriptMessage
from fourfold_services.runtime.project import ProjectContext

#: The tag of every note that a hook captured.
OVERHEARD_TAG = "overheard"
#: While this many suggestions await review, no more are made, because nobody reads a long queue.
MAX_SUGGESTIONS = 10
#: The limit for one prompt, or for one reading of a transcript.
_SUGGESTED_AT_ONCE = 3
#: Notes of these kinds get no paths. With paths they would be shown only for those files, although
#: "run x.sh first" applies to every task.
_PATHLESS_KINDS = KINDS.names(lambda kind: kind.is_guidance and not kind.always_at_start)
_HOLDS_REMEMBERED = 100


class CaptureTask(ExitStack):
    """Captures one prompt or transcript. It opens the store only if there is something to store."""

    def __init__(
        self,
        hook_paths: HookFiles,
        task: Mapping[str, Any],
        find_project: Callable[[], ProjectContext],
    ) -> None:
        super().__init__()
        self._hook_paths, self._task, self._find_project = hook_paths, task, find_project

    def run(self) -> None:
        if "prompt" in self._task:
            self._store_statements(
                [TranscriptMessage("person", self._task["prompt"], self._received_at)]
            )
            return
        path = self._task["transcript"]
        bookmark = self._hook_paths.file(f"{hook_files.short_hash(path)}.offset")
        transcript = Transcript(Path(path), **hook_files.load_json(bookmark))
        self._store_statements(transcript.messages())
        hook_files.save_json(bookmark, {"offset": transcript.offset, "tail": transcript.tail})

    @property
    def _received_at(self) -> datetime:
        task = self._task
        return moment(task["now"]) if task["now"] else datetime.fromtimestamp(task["heard"], UTC)

    @cached_property
    def _project(self) -> ProjectContext:
        return self._find_project()

    @cached_property
    def _memory(self) -> MemoryAPI:
        return self.enter_context(self._project.open(create=True))

    def _store_statements(self, messages: Iterable[TranscriptMessage]) -> None:
        held: tuple[ExtractedStatement, TranscriptMessage] | None = None
        likely: dict[str, list[ExtractedStatement]] = {"person": [], "agent": []}
        for message in messages:
            for statement in extract_statements(mask(message.text), message.by):
                if statement.kind == "hold":
                    held = statement, TranscriptMessage(message.by, "", message.at)
                elif statement.marked:
                    self._capture(statement, message.at)
                elif statement not in (own := likely[message.by]):
                    own[:] = [*own, statement][-_SUGGESTED_AT_ONCE:]  # Keep the latest ones.
        if held:
            self._store_hold(held[0].text[:MAX_HOLD], held[1].at)
        if guesses := [*likely["person"], *likely["agent"]][:_SUGGESTED_AT_ONCE]:
            waiting = self._memory.notes(kinds=["suggestion"], limit=MAX_SUGGESTIONS)
            for statement in guesses[: MAX_SUGGESTIONS - len(waiting)]:
                self._capture(statement)

    def _capture(self, statement: ExtractedStatement, at: datetime | None = None) -> None:
        """Store one statement, with only its own line as the trace, so that the rest of the prompt
        is not stored.
        """
        memory, root = self._memory, self._project.root
        named = [] if statement.kind in _PATHLESS_KINDS else named_paths(statement.text, root)
        atom = Atom(
            content=statement.text,
            kind=statement.kind,
            paths=tuple(named),
            tags=(OVERHEARD_TAG,),
            suggested=not statement.marked,
        )
        _ignoring_refusal(
            lambda: memory.capture(
                statement.raw_text,
                [atom],
                by=statement.by,
                overheard=True,
                llm=self._task["llm"],
                at=at,
            )
        )

    def _store_hold(self, text: str, at: datetime | None) -> None:
        """Store a hold, unless a newer one exists.

        A transcript is read late and repeats the prompts, so it could otherwise overwrite one.
        """
        memory, task = self._memory, self._task
        thread = task["thread"] or self._project.thread
        said_at, checksum = at or self._received_at, hook_files.short_hash(task["session"], text)
        last = hook_files.load_json(
            file := self._hook_paths.file(f"{hook_files.short_hash(thread)}.held")
        )
        if "transcript" in task and checksum in last.get("marks", ()):
            return
        ids = [hold.id for hold in memory.notes(kinds=["hold"]) if hold.title == (thread or "main")]
        for hold in memory.get(ids) if ids else ():
            ours = hold.at.isoformat() == last.get("stored")
            if hold.repo == self._project.repo and said_at < (
                moment(last["said"]) if ours else hold.at
            ):
                return

        def replace() -> None:
            if stored := memory.hold(text, thread):
                marks = [*last.get("marks", ()), checksum][-_HOLDS_REMEMBERED:]
                times = {"said": said_at.isoformat(), "stored": stored.at.isoformat()}
                hook_files.save_json(file, times | {"marks": marks})

        _ignoring_refusal(replace)


def _ignoring_refusal(write: Callable[[], object]) -> None:
    """Run a write, and ignore a refusal that would always recur, as for a purged note.

    An AccessError is raised, since another token may be allowed.
    """
    try:
        write()
    except AccessError:
        raise
    except InputError:
        return
