"""The labelled data sets, split into a part to tune on and a part to check on."""

import csv
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

from fourfold import Draft, Memory

#: The research sets and conversations that are tuned on. The others are only ever scored.
_TUNING = {"cm1", "etour", "libest", "teastore", "conversation 1", "conversation 2"}
_OWN_STORIES = Path(__file__).with_name("data") / "stories"
_ADVERSARIAL = 5
_KINDS = {"requirements": "requirement", "architecture": "decision", "code": "module"}

Pair = frozenset[str]


@dataclass
class Labelled:
    name: str
    drafts: dict[str, Draft]
    links: set[Pair]
    unscored: set[Pair] = field(default_factory=set)
    story: dict = field(default_factory=dict)
    part: str = ""
    known: set[str] | None = None
    """If set, only the pairs among these notes are labelled."""

    def __post_init__(self) -> None:
        self.part = self.part or ("tuning" if self.name in _TUNING else "held out")

    def is_link(self, pair: Pair) -> bool | None:
        """Return whether two notes should be linked, or None if the labels do not say."""
        crosses = len({self.drafts[key].domain for key in pair}) == 2
        is_known = crosses and (self.known is None or pair <= self.known)
        return pair in self.links if is_known and pair not in self.unscored else None

    def record(self, memory: Memory, count: int | None = None) -> dict[str, str]:
        """Store the first notes, and return the key of each id."""
        keys = list(self.drafts)[:count]
        return dict(zip(memory.record(self.drafts[key] for key in keys).ids, keys, strict=True))


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def stories(data: Path) -> list[Labelled]:
    """Return the stories that are tuned on."""
    return _stories(data / "stories", "short") + _stories(_OWN_STORIES / "tuning", "varied")


def mixed(sets: list[Labelled]) -> Labelled:
    """Return one project that has each story as a repository."""

    def renamed(name: str, pairs: set[Pair]) -> set[Pair]:
        return {frozenset(f"{name} {key}" for key in pair) for pair in pairs}

    found = Labelled(f"mixed {sets[0].part}", {}, set(), part=f"mixed {sets[0].part}")
    for one in sets:
        for key, draft in one.drafts.items():
            found.drafts[f"{one.name} {key}"] = draft.model_copy(update={"repo": one.name})
        found.links |= renamed(one.name, one.links)
        found.unscored |= renamed(one.name, one.unscored)
    return found


def held_out_stories() -> list[Labelled]:
    return _stories(_OWN_STORIES / "held_out", "held out")


def _stories(folder: Path, part: str) -> list[Labelled]:
    found = []
    for path in sorted(folder.glob("*.json")):
        story = json.loads(path.read_text("utf-8"))
        drafts = {}
        for note in story["notes"]:
            attributes = dict(note.get("attributes", {}))
            fields = {name: note[name] for name in ("domain", "kind", "title", "content", "at")}
            ref = attributes.pop("ref", None)
            drafts[note["key"]] = Draft(**fields, ref=ref, attributes=attributes)
        links, unscored = (set(map(frozenset, story[name])) for name in ("links", "related"))
        found.append(Labelled(story["name"], drafts, links, unscored, story, part))
    return found


def traces(data: Path) -> list[Labelled]:
    found = []
    for path in sorted(data.glob("tracelinks/*/links.csv")):
        artifacts = [a for a in rows(path.with_name("artifacts.jsonl")) if a["text"].strip()]
        with path.open(encoding="utf-8") as lines:
            links = {frozenset(row.values()) for row in csv.DictReader(lines)}
        found.append(Labelled(path.parent.name, {a["id"]: _draft(a) for a in artifacts}, links))
    return found


def _draft(artifact: dict) -> Draft:
    fields = {"domain": artifact["domain"], "kind": _KINDS[artifact["domain"]]}
    if path := artifact.get("path"):
        fields |= {"title": artifact["title"], "ref": path, "attributes": {"paths": [path]}}
    else:  # The sets' own ids give the answers away.
        fields["ref"] = "item-" + hashlib.sha256(artifact["id"].encode()).hexdigest()[:8]
    return Draft(**fields, content=artifact["text"])


def conversations(data: Path) -> list[Labelled]:
    """LoCoMo: one `fact` a turn, one thread a sitting. The first two are for tuning."""
    turns, questions = (rows(data / f"locomo/{name}.jsonl") for name in ("turns", "questions"))
    found = []
    for number, name in enumerate(sorted({turn["conversation"] for turn in turns}), 1):
        drafts = {turn["id"]: _turn(turn) for turn in turns if turn["conversation"] == name}
        asked = [
            {"q": question["text"], "expect": question["evidence"]}
            for question in questions
            if question["conversation"] == name and question["category"] != _ADVERSARIAL
            if question["evidence"]
        ]
        found.append(Labelled(f"conversation {number}", drafts, set(), story={"questions": asked}))
    return found


def _turn(turn: dict) -> Draft:
    image = f" [image: {turn['caption']}]" if turn["caption"] else ""
    return Draft(
        domain="requirements",
        kind="fact",
        ref=turn["id"],
        at=turn["date"],
        content=f"{turn['speaker']}: {turn['text']}{image}",
        attributes={"thread": f"sitting {turn['session']}"},
    )
