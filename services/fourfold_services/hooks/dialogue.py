"""What the worker remembers about one conversation, and when it asks the agent to record it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

from fourfold.memory import MemoryAPI
from fourfold.model.captures import stated_by
from fourfold.text.words import terms
from fourfold_services.config import hook_files
from fourfold_services.config.hook_files import HookFiles
from fourfold_services.hooks.cues import Occasion

#: What the user answers stands at the end of a reply.
_REPLY_CHARACTERS = 1_500
_SENTENCES_REMEMBERED = 500
#: An agent's note takes the place of a user's sentence if it has this share of its words. A
#: rewording keeps the names and figures, which are about half of a short sentence.
_COVERED_SHARE = 0.5
_AGENT_NOTES = 50


@dataclass
class Dialogue:
    file: str
    began: str = ""
    answered: bool = False
    """Whether the agent has begun a turn."""
    reply: str = ""
    heard: list[str] = field(default_factory=list)
    """Checksums of the sentences that were taken, since a transcript repeats the prompts. They
    have their own file, which a purge leaves, so that no purged sentence is taken again."""
    unrecorded: dict[str, str] = field(default_factory=dict)
    """The user's sentences of this turn, each with the id of its note if it has one."""
    since: str = ""
    """When the first of those was stored."""
    asked: bool = False
    held: bool = False
    """Whether somebody has said where the work stands."""

    @classmethod
    def load(cls, hook_paths: HookFiles, session: object) -> Self:
        file = hook_paths.file(f"{hook_files.short_hash(session)}.dialogue")
        kept = hook_files.load_json(file) | hook_files.load_json(f"{file}.heard")
        kept["file"] = file
        return cls(**{f.name: kept[f.name] for f in fields(cls) if f.name in kept})

    def save(self) -> None:
        hook_files.save_json(self.file, asdict(self))
        if self.heard:
            hook_files.save_json(f"{self.file}.heard", {"heard": self.heard})

    @property
    def occasion(self) -> Occasion:
        return Occasion(self.answered, self.reply)

    def note_reply(self, text: str) -> None:
        self.answered, self.reply = True, text[-_REPLY_CHARACTERS:]

    def is_new(self, sentence: str) -> bool:
        """Whether a sentence is heard for the first time. From now on it is not."""
        checksum = hook_files.short_hash(sentence)
        new = checksum not in self.heard
        self.heard = [*self.heard, checksum][-_SENTENCES_REMEMBERED:] if new else self.heard
        return new


def finish_turn(
    hook_paths: HookFiles, session: object, memory: Callable[[], MemoryAPI], *, may_ask: bool
) -> list[str]:
    """Return the sentences that the agent should be asked to record, which happens once.

    A sentence that the agent has recorded in its own words is retired. Any other stays as it is.
    """
    dialogue, marker = Dialogue.load(hook_paths, session), Path(hook_paths.file(hook_files.ASKED))
    if dialogue.asked:
        marker.unlink(missing_ok=True)
    if not dialogue.unrecorded:
        return []
    recorded = _agent_notes(memory(), dialogue.since) if dialogue.since else []
    covered = {s: id for s, id in dialogue.unrecorded.items() if id and _is_covered(s, recorded)}
    if covered:
        memory().retire(list(covered.values()))
    left = {s: id for s, id in dialogue.unrecorded.items() if s not in covered}
    if left and may_ask and not dialogue.asked:
        dialogue.asked, dialogue.unrecorded = True, left
        marker.write_text("asked")
    else:
        dialogue.unrecorded, dialogue.since = {}, ""
    dialogue.save()
    return list(dialogue.unrecorded)


def _agent_notes(memory: MemoryAPI, since: str) -> list[set[str]]:
    """Return the words of each note that an agent has captured since a time."""
    ids = [note.id for note in memory.notes(scope="project", after=since, limit=_AGENT_NOTES)]
    notes = memory.get(ids) if ids else []
    return [set(terms(note.text)) for note in notes if note.current and stated_by(note) == "agent"]


def _is_covered(sentence: str, recorded: list[set[str]]) -> bool:
    words = set(terms(sentence))
    return any(len(words & own) >= max(2, _COVERED_SHARE * len(words)) for own in recorded)
