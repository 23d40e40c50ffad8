"""Fit the weights that decide a conflict, write them to `weights.json`, and cross-validate them.

uv run python -m benchmarks.fit_conflicts DATA
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.fit_links import regress
from benchmarks.labelled import Labelled, rows, stories
from benchmarks.link_samples import Label
from benchmarks.scoring import Tally
from fourfold.model.logistic import Linear, logistic_probability
from fourfold.rules import findings
from fourfold.rules.findings.clashes import THRESHOLDS, Candidate, candidates
from fourfold.rules.findings.conflicts import LIMITING_KINDS
from fourfold.rules.findings.topics import topic

_CASES = Path(__file__).with_name("data") / "conflicts"
#: What an example counts for. The stories and the plain cases are few, and have what the cases
#: lack: long notes, and figures that are far apart.
_WEIGHTS = {"case": 3, "untitled": 1, "another's limit": 1, "story": 3, "plain": 16}
_STORY_CONFLICT = 3
#: Each case is also set against other cases' limits, at these places in order of shared words.
#: Links bring limits with hardly a word in common, too.
_OTHERS = (0, 1, 3, 9, 27, 81, 243)
#: The family of candidate that can be right for each sort of conflict.
_FAMILIES = {"figures": "figures", "prohibition": "bans"}
_ROUNDS, _MOST_REFITS = 3, 10


@dataclass(frozen=True)
class Example:
    """A requirement, and its candidates in some notes."""

    source: str
    how: str
    conflict: bool
    batch: int
    """Cross-validation leaves out one batch at a time. Batch 0 is never left out."""
    broken: list[Candidate]
    kept: list[Candidate]


def _text(note: dict) -> str:
    return "\n\n".join(filter(None, (note.get("title"), note["content"])))


def _against(requirement: str, notes: list[dict]) -> tuple[list[Candidate], ...]:
    """Return the candidates that would be broken, and those that would be kept."""
    return tuple(
        [
            c
            for n in notes
            for c in candidates(requirement, _text(n), n["kind"] == "incident", broken)
        ]
        for broken in (True, False)
    )


def case_examples(cases: list[dict]) -> Iterator[Example]:
    limits = {_text(note): note for case in cases for note in case["known"]}
    topics = {text: topic(text) for text in limits}
    for case in cases:
        asked, known = case["requirement"], case["known"]
        labels = case["how"], case["conflict"], case["batch"]
        yield Example("case", *labels, *_against(asked, known))
        yield Example("untitled", *labels, *_against(asked, [n | {"title": ""} for n in known]))
        words, others = topic(asked), sorted(limits.keys() - map(_text, known))
        others.sort(key=lambda text: -len(words & topics[text]) / (len(topics[text]) + 1) ** 0.5)
        nearest = _against(asked, [limits[others[place]] for place in _OTHERS])
        yield Example("another's limit", "other_thing", False, case["batch"], *nearest)


def story_examples(story: Labelled, batch: int) -> Iterator[Example]:
    notes = {note["key"]: note for note in story.story["notes"]}
    broken = {f["note"]: f["against"] for f in story.story["findings"] if f["type"] == "conflict"}
    for key in (key for key, note in notes.items() if note["kind"] == "requirement"):
        limits = [notes[k] for k in broken.get(key, notes) if notes[k]["kind"] in LIMITING_KINDS]
        found = _against(_text(notes[key]), limits)
        # A story does not say how its conflict comes about.
        has_figure = any(character.isdigit() for character in notes[key]["content"])
        how = ("figures" if has_figure else "prohibition") if key in broken else "clear"
        yield Example("story", how, key in broken, batch, *found)


def fit_family(examples: list[Example], family: str) -> Linear:
    """Fit whether a limit bears on a demand, as it does if the demand is `within` it, too.

    Nobody has labelled which of a conflict's candidates is the right one. They share its weight,
    and each round moves that to the likeliest.
    """
    wrong, right = [], []
    for example in examples:
        broken, kept = (
            [one.signals for one in own if one.family == family]
            for own in (example.broken, example.kept)
        )
        weight = _WEIGHTS[example.source]
        if not example.conflict:
            wrong += [(signals, Label(False, weight, "", True)) for signals in broken]
            right += [(kept, weight / 2)] if example.how == "within" else []
        elif _FAMILIES.get(example.how) == family:
            right.append((broken, weight * (_STORY_CONFLICT if example.source == "story" else 1)))
    weights = {"bias": 0.0}
    for _ in range(_ROUNDS):
        shared = []
        for group, weight in right:
            odds = [
                (p / (1.001 - p)) ** 2 for p in (logistic_probability(weights, s) for s in group)
            ]
            shared += [
                (signals, Label(True, weight * part / sum(odds), "", True))
                for signals, part in zip(group, odds, strict=True)
            ]
        weights = regress(wrong + shared)
    return weights


def fit(examples: list[Example]) -> dict[str, Linear]:
    """The plain cases must come out right, so those that do not are counted once more."""
    for _ in range(_MOST_REFITS):
        weights = {family: fit_family(examples, family) for family in THRESHOLDS}
        plain = (example for example in examples if example.source == "plain" and example.broken)
        if not (wrong := [one for one in plain if _is_raised(one, weights) != one.conflict]):
            break
        examples = examples + wrong
    return weights


def _is_raised(example: Example, weights: dict[str, Linear]) -> bool:
    return any(
        logistic_probability(weights[one.family], one.signals) >= THRESHOLDS[one.family]
        for one in example.broken
    )


def cross_validate(examples: list[Example]) -> Tally:
    """Score each batch with weights fitted on the others. Unlike in use, it needs no links."""
    tally = Tally()
    for batch in {example.batch for example in examples} - {0}:
        weights = fit([example for example in examples if example.batch != batch])
        for example in (example for example in examples if example.batch == batch):
            raised = _is_raised(example, weights)
            what = f"{example.source}: {'raised' if example.conflict else 'left alone'}"
            for name in (what, f"{what}, {example.how}"):
                tally.count(name, [("", raised == example.conflict)])
    return tally


def gather(data: Path) -> list[Example]:
    cases = rows(_CASES / "tuning.jsonl")
    examples, batches = list(case_examples(cases)), max(case["batch"] for case in cases)
    for number, story in enumerate(stories(data)):
        examples += story_examples(story, 1 + number % batches)
    return examples + [
        Example("plain", c["how"], c["conflict"], 0, *_against(c["requirement"], c["known"]))
        for c in rows(_CASES / "plain.jsonl")
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with stories/")
    examples = gather(parser.parse_args().data)
    target = Path(findings.__file__).with_name("weights.json")
    target.write_text(json.dumps(fit(examples), indent=1) + "\n")
    tally = cross_validate(examples)
    for what, scored in sorted(tally.cases.items()):
        print(f"{what}: {sum(r for _, r in scored):.0f}/{len(scored)} = {tally.share(what):.2f}")


if __name__ == "__main__":
    main()
