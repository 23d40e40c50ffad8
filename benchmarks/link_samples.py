"""Labelled pairs of notes, with the features that the local judge sees."""

import csv
import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.labelled import Labelled
from fourfold import Memory
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.judges.local import JudgedBatch, LocalJudge
from fourfold.linking.pair_features import Pair
from fourfold.model.scope import Scope
from fourfold.stores.records import Change
from fourfold.stores.sqlite import SqliteStore

LABELS = Path(__file__).with_name("data") / "links"
#: A story is also seen after this many notes, so that a young project is judged as soundly.
_PREFIX_LENGTHS = (4, 7, 11)
#: All the pairs of a research set together weigh as much as this many pairs of a story.
_TRACE_WEIGHT = {"notes": 150, "modules": 1_500}
#: A mixed project repeats the stories' pairs, and hidden references leave some labels wrong.
_HALF = 0.5
#: Within one domain, a story's revisions say which pairs of these roles belong together.
_REVISING = ({"requirement", "feedback"}, {"config", "incident"}, {"config"})


@dataclass(frozen=True)
class Label:
    right: bool
    weight: float
    project: str
    """Cross-validation leaves out all the pairs of a project together."""
    is_scored: bool


@dataclass
class Sample:
    group: str
    prepared: JudgedBatch
    labels: list[Label | None]
    """One for each pair."""
    stated: list[bool] = field(default_factory=list)
    """For each link that rests on a reference, whether it is right."""
    true_links: int = 0
    """With those that are no pair of the judge's."""


def labelled_samples(sets: list[Labelled], folder: Path) -> Iterator[Sample]:
    """Store each set in the folder, unless it is there already, and yield its pairs."""
    for labelled in sets:
        for count in (None, *(_PREFIX_LENGTHS if labelled.story else ())):
            project, store = f"{labelled.name} {count}", folder / "labelled.db"
            kept = folder / f"{project}.json"
            if not kept.exists():
                with Memory(store, project) as memory:
                    keys = labelled.record(memory, count)
                    memory.catch_up()
                kept.write_text(json.dumps(keys))
            keys = json.loads(kept.read_text())
            with closing(SqliteStore(store)) as opened:
                judged = [link for link in opened.all_links(project) if link.origin == "local"]
                opened.commit(project, Change(dropped_links=judged))
                (prepared,) = _prepare(opened, project, set(keys), settled=False)
            yield _sample(labelled, keys, prepared, whole=count is None)


def checkout_samples(folder: Path) -> Iterator[Sample]:
    """Yield the labelled pairs of each repository, from its store, NAME.db in the folder."""
    for path in sorted(LABELS.glob("tuning/*.csv")):
        if not (store := folder / f"{path.stem}.db").exists():
            raise SystemExit(f"{store} is missing: {LABELS / 'README.md'} says how to make it.")
        with path.open(encoding="utf-8") as lines:
            labels = {
                frozenset((row["source"], row["target"])): Label(
                    row["right"] == "yes", 1, path.stem, True
                )
                for row in csv.DictReader(lines)
            }
        with closing(SqliteStore(store)) as opened:
            batches = _prepare(opened, "default", set().union(*labels), settled=True)
        for prepared in batches:
            own = [labels.pop(p.ids, None) if p.signals else None for p in prepared.pairs]
            yield Sample(f"{path.stem}, sampled", prepared, own, [], sum(k.right for k in own if k))


def _prepare(store: SqliteStore, project: str, ids: set[str], settled: bool) -> list[JudgedBatch]:
    work = UnitOfWork(View(store, Scope(project)))
    return LocalJudge(settled=settled).prepare(work, list(work.view.notes(sorted(ids)).values()))


def _sample(labelled: Labelled, keys: dict[str, str], prepared: JudgedBatch, whole: bool) -> Sample:
    def ends(ids: frozenset[str]) -> frozenset[str]:
        return frozenset(keys[id] for id in ids)

    def label(pair: Pair) -> Label | None:
        right = None if pair.ids in stated else labelled.is_link(ends(pair.ids))
        is_scored, roles = whole and right is not None, {pair.a.role, pair.b.role}
        if labelled.story and roles in _REVISING:
            revised = [{e["note"], e["by"]} for e in labelled.story["evolves"]]
            right = None if pair.ids in stated else ends(pair.ids) in revised
        if right is None:
            return None
        weight = 1 if whole else 1 / len(_PREFIX_LENGTHS)
        if not labelled.story:
            is_trace = labelled.part == "tuning"
            weight = _TRACE_WEIGHT[pair.family] / len(prepared.pairs) if is_trace else _HALF
        return Label(right, weight, pair.a.note.repo or labelled.name, is_scored)

    stated = {link.ends for link in prepared.stated}
    accepted = {ends(link.ends) for link in prepared.stated if link.state == "accepted"}
    rights = [right for pair in accepted if (right := labelled.is_link(pair)) is not None]
    group = labelled.name if labelled.part in ("tuning", "real") else labelled.part
    labels = list(map(label, prepared.pairs))
    return Sample(group, prepared, labels, rights * whole, len(labelled.links) * whole)
