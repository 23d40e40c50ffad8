"""Counting what a memory got right on one labelled set."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from benchmarks.labelled import Labelled, Pair
from fourfold import Memory


class Tally:
    def __init__(self) -> None:
        self.cases: dict[str, list[tuple[str, float]]] = defaultdict(list)
        self.confidences: list[tuple[float, bool]] = []

    def count(self, what: str, cases: Iterable[tuple[object, float]]) -> None:
        self.cases[what] += [(str(case), float(right)) for case, right in cases]

    def share(self, what: str) -> float:
        return sum(right for _, right in self.cases[what]) / max(1, len(self.cases[what]))

    def f1(self) -> float:
        precision, recall = self.share("link precision"), self.share("link recall")
        return 2 * precision * recall / (precision + recall or 1)


def calibration(judged: Sequence[tuple[float, bool]]) -> str:
    """Say how many links are right in each band of confidence."""
    bands = []
    for low, high in pairwise((0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1.01)):
        if rights := [right for confidence, right in judged if low <= confidence < high]:
            bands.append(f"from {low}: {sum(rights)}/{len(rights)}")
    return ", ".join(bands)


def linked(records: list[dict], keys: dict[str, str], *states: str) -> set[Pair]:
    """Pairs of notes from different domains."""
    domains = {r["id"]: r["domain"] for r in records if r["record"] == "note"}
    return {
        frozenset((keys[r["source"]], keys[r["target"]]))
        for r in records
        if r["record"] == "link"
        and r["state"] in states
        and domains[r["source"]] != domains[r["target"]]
    }


def score_links(tally: Tally, labelled: Labelled, made: set[Pair]) -> None:
    def named(pair: Pair) -> str:
        return f"{labelled.name} {sorted(pair)}"

    made = made - labelled.unscored
    tally.count("link precision", ((named(pair), pair in labelled.links) for pair in made))
    tally.count("link recall", ((named(pair), pair in made) for pair in labelled.links))


def score_graph(tally: Tally, labelled: Labelled, memory: Memory, keys: dict[str, str]) -> None:
    story, name, records = labelled.story, labelled.name, list(memory.export())
    score_links(tally, labelled, linked(records, keys, "accepted"))
    for link in (r for r in records if r["record"] == "link" and r["origin"] == "local"):
        right = labelled.is_link(frozenset((keys[link["source"]], keys[link["target"]])))
        if right is not None and link["type"] != "conflicts_with":
            tally.confidences.append((link["confidence"], right))
    revised = {(keys[r.note], keys[e]) for r in memory.revisions(limit=999) for e in r.evidence}
    wanted = [(e["note"], e["by"]) for e in story["evolves"]]
    tally.count("revisions made", (((name, pair), pair in revised) for pair in wanted))
    touched = {note for note, _ in revised}
    tally.count("stable notes left alone", (((name, k), k not in touched) for k in story["stable"]))

    raised = {(f.type, keys[f.note], keys[a]) for f in memory.findings() for a in f.against}
    shown = linked(records, keys, "accepted", "proposed")
    for f in story["findings"]:
        what = "conflicts caught" if f["type"] == "conflict" else "orphaned and stale caught"
        caught = any((f["type"], f["note"], against) in raised for against in f["against"])
        tally.count(what, [((name, f), caught)])
        if f["type"] == "conflict":
            near = any(frozenset((f["note"], against)) in shown for against in f["against"])
            tally.count("conflicts with their evidence linked", [((name, f), near)])
            quoted = {keys[n.id] for n in memory.add(labelled.drafts[f["note"]]).limits}
            tally.count(
                "conflicts quoted to the agent", [((name, f), bool(quoted & {*f["against"]}))]
            )
    flagged = {note for _, note, _ in raised}
    tally.count(
        "clear notes left unflagged", (((name, k), k not in flagged) for k in story["clear"])
    )


def score_answers(
    tally: Tally,
    what: str,
    labelled: Labelled,
    memory: Memory,
    keys: dict[str, str],
    depth: int = 3,
) -> None:
    for question in labelled.story["questions"]:
        found = [keys[n.id] for n in memory.traverse(question["q"], limit=5, depth=depth).notes]
        case = f"{labelled.name} {question['q']} {found}"
        tally.count(what, ((f"{case} lacks {key}", key in found) for key in question["expect"]))
