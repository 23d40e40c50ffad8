"""Runs one task from the spool: it keeps what a prompt, reply or transcript says as notes."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from fourfold import Atom, InputError
from fourfold.errors import AccessError
from fourfold.memory import MemoryAPI
from fourfold.memory.captures import MAX_HOLD
from fourfold.model.captures import OVERHEARD_TAG
from fourfold.model.kinds import KINDS
from fourfold.model.replies import Brief
from fourfold.model.times import moment
from fourfold.text.secrets import mask
from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks.cues import Occasion
from fourfold_services.hooks.dialogue import Dialogue
from fourfold_services.hooks.extract import (
    ExtractedStatement,
    extract_statements,
    named_paths,
    unfinished_work,
)
from fourfold_services.hooks.transcripts import Transcript, TranscriptMessage, tools_said
from fourfold_services.runtime.project import ProjectContext

#: While this many suggestions await review, no more are made, because nobody reads a long queue.
MAX_SUGGESTIONS = 10
#: The limit for one prompt, or for one reading of a transcript.
_SUGGESTED_AT_ONCE = 3
#: A prompt with more unmarked rules than this is a specification of one task, or was pasted.
_KEPT_OF_ONE_PROMPT = 6
#: Notes of these kinds get no paths. With paths they would be shown only for those files, although
#: "run x.sh first" applies to every task.
_PATHLESS_KINDS = KINDS.names(lambda kind: kind.is_guidance and not kind.always_at_start)
_HOLDS_REMEMBERED = 100

_Result = TypeVar("_Result")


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
        self._dialogue = Dialogue.load(hook_paths, task["session"])

    def run(self) -> None:
        task, dialogue = self._task, self._dialogue
        dialogue.began = dialogue.began or self._received_at.isoformat()
        if "over" in task:
            # Dated so, it does not replace a hold that was made during the conversation.
            if not dialogue.held and (left := unfinished_work(dialogue.reply)):
                self._store_hold(left, moment(dialogue.began))
            dialogue.reply = ""
        elif "prompt" in task:
            prompt = TranscriptMessage("person", task["prompt"], self._received_at)
            self._store_statements([prompt], dialogue.occasion)
        elif "reply" in task:
            reply = TranscriptMessage("agent", task["reply"], self._received_at)
            self._store_statements([reply], dialogue.occasion)
            dialogue.answered = True
        else:
            bookmark = self._hook_paths.file(f"{hook_files.short_hash(task['transcript'])}.offset")
            transcript = Transcript(Path(task["transcript"]), **hook_files.load_json(bookmark))
            occasion = dialogue.occasion if transcript.offset else Occasion()
            self._store_statements(transcript.messages(), occasion)
            hook_files.save_json(bookmark, {"offset": transcript.offset, "tail": transcript.tail})
        dialogue.save()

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

    def _store_statements(self, messages: Iterable[TranscriptMessage], occasion: Occasion) -> None:
        held: tuple[ExtractedStatement, datetime | None] | None = None
        guesses: list[ExtractedStatement] = []
        for message in messages:
            text = mask(message.text)
            statements = self._to_keep(list(extract_statements(text, message.by, occasion)))
            if message.by == "agent" and text.strip():
                self._dialogue.note_reply(text)
                occasion = self._dialogue.occasion
            elif text.strip():  # The next prompt answers the agent, even if it interrupts its turn.
                self._dialogue.answered, occasion = True, replace(occasion, answers=True)
            for statement in statements:
                held = (statement, message.at) if statement.kind == "hold" else held
                if not statement.is_guess:
                    self._keep(statement, message.at)
                elif statement not in guesses:
                    guesses = [*guesses, statement][-_SUGGESTED_AT_ONCE:]
        if held:
            self._dialogue.held = True
            self._store_hold(held[0].text[:MAX_HOLD], held[1])
        if guesses:
            waiting = self._memory.notes(kinds=["suggestion"], limit=MAX_SUGGESTIONS)
            for statement in guesses[: MAX_SUGGESTIONS - len(waiting)]:
                self._capture(statement)

    def _to_keep(self, statements: list[ExtractedStatement]) -> list[ExtractedStatement]:
        """Leave out what is not the speaker's own, and what an earlier task has taken."""
        log = self._task.get("transcript") or self._task.get("log")
        plain = sum(statement.is_plain for statement in statements) <= _KEPT_OF_ONE_PROMPT
        return [
            statement
            for statement in statements
            if not statement.is_plain or (plain and self._dialogue.is_new(statement.raw_text))
            if not (statement.by == "agent" and log and tools_said(Path(log), statement.text))
        ]

    def _keep(self, statement: ExtractedStatement, at: datetime | None) -> None:
        notes = [] if statement.kind == "hold" else self._capture(statement, at)
        if statement.is_plain and (notes or statement.kind == "hold"):
            dialogue = self._dialogue
            dialogue.unrecorded[statement.text] = notes[0].id if notes else ""
            dialogue.since = dialogue.since or (notes[0].at.isoformat() if notes else "")

    def _capture(self, statement: ExtractedStatement, at: datetime | None = None) -> list[Brief]:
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
            suggested=statement.is_guess,
        )
        captured = _ignoring_refusal(
            lambda: memory.capture(
                statement.raw_text,
                [atom],
                by=statement.by,
                overheard=True,
                llm=self._task["llm"],
                at=at,
            )
        )
        return list(captured.notes) if captured else []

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

        def store() -> None:
            if stored := memory.hold(text, thread):
                marks = [*last.get("marks", ()), checksum][-_HOLDS_REMEMBERED:]
                times = {"said": said_at.isoformat(), "stored": stored.at.isoformat()}
                hook_files.save_json(file, times | {"marks": marks})

        _ignoring_refusal(store)


def _ignoring_refusal(write: Callable[[], _Result]) -> _Result | None:
    """Run a write, and ignore a refusal that would always recur, as for a purged note.

    An AccessError is raised, since another token may be allowed.
    """
    try:
        return write()
    except AccessError:
        raise
    except InputError:
        return None
