"""Runs both judges on labelled stories in a temporary store, and counts what each got right."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import computed_field

from fourfold import LLM, InputError, Memory
from fourfold.memory import Progress
from fourfold.model.records import Record
from fourfold.model.replies import Estimate, Usage
from fourfold_services.scoring.labelled import Story


class Score(Record):
    links_made: int = 0
    links_right: int = 0
    links_labelled: int = 0
    conflicts_raised: int = 0
    conflicts_labelled: int = 0
    clear_left_alone: int = 0
    clear_labelled: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def link_f1(self) -> float:
        return round(2 * self.links_right / max(1, self.links_made + self.links_labelled), 3)


@dataclass(frozen=True)
class _StoredStory:
    story: Story
    store: Path
    keys: dict[str, str]
    """Each note's key, by id."""


@dataclass(frozen=True)
class Trial:
    """Stories that the local judge has linked, each in its own store."""

    stored: list[_StoredStory]
    model: str | None
    notices: list[str]

    def score(self) -> Score:
        total = Counter[str]()
        for one in self.stored:
            with self._open(one) as memory:
                total.update(_counts(one.story, one.keys, memory))
        return Score(**total)

    def estimate(self, llm: LLM) -> Estimate:
        guesses = []
        for one in self.stored:
            with self._open(one, llm) as memory:
                guesses.append(memory.estimate(everything=True))
        fields = ("notes", "calls", "input_tokens", "output_tokens")
        sums: dict[str, Any] = {name: sum(getattr(g, name) for g in guesses) for name in fields}
        costs = [guess.cost for guess in guesses if guess.cost is not None]
        return Estimate(model=llm.model, cost=sum(costs) if costs else None, **sums)

    def refine(self, llm: LLM, progress: Progress | None) -> tuple[Usage, list[str]]:
        """Have the LLM judge every story, within one budget. Return its usage, and any faults."""
        used, faults = Usage(model=llm.model), list[str]()
        for one in self.stored:
            left = replace(
                llm,
                budget=llm.budget and max(0, llm.budget - used.cost),
                token_budget=llm.token_budget and max(0, llm.token_budget - used.tokens),
            )
            with self._open(one, left) as memory:
                faults += memory.refine(progress, everything=True)
                own = memory.status().llm or Usage()
            used = _added(used, own)
            if used.paused_until:  # The other stories would meet the same fault.
                break
        return used, faults

    def _open(self, one: _StoredStory, llm: LLM | None = None) -> Memory:
        return Memory(one.store, model=self.model, llm=llm)


@contextmanager
def trial(stories: Mapping[Path, Story], model: str | None) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory(prefix="fourfold-") as folder:
        stored, notices = [], []
        for number, (file, story) in enumerate(stories.items()):
            with Memory(store := Path(folder, f"{number}.db"), model=model) as memory:
                try:
                    ids = memory.record(note.draft for note in story.notes).ids
                except InputError as error:
                    raise InputError(f"{file}: {error}") from None
                notices += memory.catch_up()
            if len(set(ids)) < len(story.notes):
                raise InputError(f"{file}: two of its notes are the same note")
            keys = dict(zip(ids, (note.key for note in story.notes), strict=True))
            stored.append(_StoredStory(story, store, keys))
        yield Trial(stored, model, list(dict.fromkeys(notices)))


def _counts(story: Story, keys: Mapping[str, str], memory: Memory) -> dict[str, int]:
    """Count links between domains, whatever their type, and conflicts."""
    domains = {note.key: note.domain for note in story.notes}

    def across(pairs: list[tuple[str, str]]) -> set[frozenset[str]]:
        return {frozenset((a, b)) for a, b in pairs if domains[a] != domains[b]}

    links = (link for id in keys for link in memory.get([id])[0].links if link.ends <= keys.keys())
    wanted = across(story.links)
    made = across([(keys[k.source], keys[k.target]) for k in links if k.state == "accepted"])
    made -= across(story.related) - wanted
    raised = {
        (keys[finding.note], keys.get(id))
        for finding in memory.findings()
        if finding.type == "conflict"
        for id in finding.against
    }
    conflicts = [finding for finding in story.findings if finding.type == "conflict"]
    return {
        "links_made": len(made),
        "links_right": len(made & wanted),
        "links_labelled": len(wanted),
        "conflicts_raised": sum(any((f.note, k) in raised for k in f.against) for f in conflicts),
        "conflicts_labelled": len(conflicts),
        "clear_left_alone": len({*story.clear} - {note for note, _ in raised}),
        "clear_labelled": len({*story.clear}),
    }


def _added(a: Usage, b: Usage) -> Usage:
    counted = ("calls", "input_tokens", "output_tokens", "cost", "unpriced_calls")
    return a.but(
        **{name: getattr(a, name) + getattr(b, name) for name in counted},
        faults=dict(Counter(a.faults) + Counter(b.faults)),
        paused_until=b.paused_until,
        dropped=dict(Counter(a.dropped) + Counter(b.dropped)),
    )
