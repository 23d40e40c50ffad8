"""Collects what is waiting for a verdict, and puts first what would change most."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from fourfold.graph.view import View
from fourfold.model.kinds import KINDS
from fourfold.model.records import Finding, Link, Note
from fourfold.retrieval.surveys import link_effects
from fourfold.retrieval.surveys.link_effects import Gap, Stake
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.link_types import LINKS
from fourfold.stores.records import ALL, Filter

Topic = Literal["finding", "dispute", "link", "suggestion", "subject"]

# These weights, like the `review_weight` of each kind, link type and finding, were chosen and not
# measured. A finding says that something is wrong today, so it outranks every link. A link's
# importance depends on the notes at its ends and on its confidence.
_PAST_WEIGHT = 0.3
#: Like a finding, a dispute means that two current notes disagree.
_DISPUTE_WEIGHT = 1.8
#: A suggestion is the viewer's own, and nobody can find it until it is kept.
_SUGGESTION_WEIGHT = 1.6
_SUBJECT_WEIGHT = 0.25
#: Each further item of a group counts this much less, so that no group fills a page.
_REPEAT_WEIGHT = 0.5
#: A less likely link fills no gap. The local judge proposes one only to look for a conflict.
_LEAST_LIKELIHOOD = 0.15


@dataclass
class Waiting:
    """An item of the queue, before its notes are quoted."""

    view: View
    topic: Topic
    notes: list[Note]
    weight: float
    stake: Stake
    record: Finding | Link | None = None
    reason: str | None = None

    @property
    def id(self) -> str:
        if isinstance(self.record, Finding):
            return self.record.id
        named = [*(note.id[:8] for note in self.notes), *([self.type] if self.type else [])]
        return "-".join(named)

    @property
    def type(self) -> str | None:
        return self.record.type if self.record else None

    @cached_property
    def groups(self) -> dict[str, Note]:
        """The groups that it belongs to, each with the note that all its items share."""
        if self.record is None:
            return {}
        first, second = self.notes[:2]
        # A finding is like those with the same evidence, and a mention like those of its subject.
        sides = [(second, first), *([(first, second)] if self.topic == "link" else [])]
        return {f"{note.id[:8]}-{self.type}-{other.kind}": note for note, other in sides}


def dispute(view: View, ids: Iterable[str], reason: str) -> Waiting:
    stake = Stake("answer", "Answers give both until one is chosen.")
    notes = list(view.notes(ids).values())
    return Waiting(view, "dispute", notes, _DISPUTE_WEIGHT, stake, reason=reason)


def ranked(view: View, disputes: Iterable[Waiting]) -> list[Waiting]:
    waiting = [*_findings(view), *disputes, *_links(view), *_suggestions(view)]
    waiting.sort(key=_order)
    earlier: Counter[str] = Counter()
    for one in (one for one in waiting if isinstance(one.record, Link)):
        groups = list(one.groups)
        one.weight *= _REPEAT_WEIGHT ** max(earlier[group] for group in groups)
        earlier.update(groups)
    return sorted(waiting, key=_order)


def _order(one: Waiting) -> tuple[bool, float, float]:
    return one.stake.effect == "minor", -one.weight, -max(n.at for n in one.notes).timestamp()


def _findings(view: View) -> Iterator[Waiting]:
    stake = Stake("warning", "Answers and checks warn of this while it is open.")
    for finding in view.findings(None):
        if finding.state == "open":
            notes = list(view.notes([finding.note, *finding.against]).values())
            yield Waiting(
                view, "finding", notes, DETECTORS[finding.type].review_weight, stake, finding
            )


def _links(view: View) -> Iterator[Waiting]:
    doubtful = view.visible(view.doubtful_links())
    filled = _filled_gaps(view, doubtful)
    for likelihood, link in sorted(_likelihoods(view, doubtful), key=lambda one: -one[0]):
        ends = list(view.notes([link.source, link.target]).values())
        if not all(note.current if note.kind == "subject" else note.recalled for note in ends):
            continue
        if any(note.kind == "subject" for note in ends):
            stake = Stake(
                "answer", "Questions about the subject miss the note until it is confirmed."
            )
            yield Waiting(view, "subject", ends, _SUBJECT_WEIGHT, stake, link)
        else:
            yield _link(view, link, likelihood, ends, filled)


def _likelihoods(view: View, links: list[Link]) -> Iterator[tuple[float, Link]]:
    """Lower the confidence of code that is proposed for many notes.

    A central header resembles every ticket, and seldom answers one.
    """
    proposals = Counter((link.source, link.type) for link in links)
    sources = view.notes(link.source for link in links)
    for link in links:
        rivals = (
            proposals[link.source, link.type] if KINDS[sources[link.source].kind].is_code else 1
        )
        yield link.confidence / math.sqrt(rivals), link


def _filled_gaps(view: View, doubtful: list[Link]) -> set[Gap]:
    """Return those of the proposals' gaps that an accepted link to a current note fills."""
    ends = view.notes(end for link in doubtful for end in link.ends)
    wanted = {g for k in doubtful for g in link_effects.gaps_of(k, ends[k.source], ends[k.target])}
    filling = [
        (gap, link.other(gap[0]))
        for link in view.cached_links({note for note, _, _ in wanted})
        if link.state == "accepted"
        for gap in ((link.source, link.type, True), (link.target, link.type, False))
        if gap in wanted
    ]
    others = view.notes(other for _, other in filling)
    return {gap for gap, other in filling if other in others and others[other].current}


def _link(view: View, link: Link, likelihood: float, ends: list[Note], filled: set[Gap]) -> Waiting:
    """Weigh a link. It adds its gaps to `filled`, so call this for the likeliest first."""
    weight = _note_weight(ends[0]) * _note_weight(ends[1]) * LINKS[link.type].review_weight
    weight *= likelihood
    fits = link_effects.gaps_of(link, *ends) if likelihood >= _LEAST_LIKELIHOOD else []
    gaps = [gap for gap in fits if gap not in filled]
    filled.update(gaps)
    stake = link_effects.warning_at_stake(link, *ends)
    if gaps and not stake:
        stake = link_effects.gap_at_stake(gaps[0], ends[0 if gaps[0][2] else 1])
    # The surer the judge is of a link that changes little, the less a person adds.
    stake = stake or Stake("minor", weight=1 - link.confidence)
    return Waiting(view, "link", ends, weight * stake.weight, stake, link)


def _note_weight(note: Note) -> float:
    return KINDS[note.kind].review_weight * (1 if note.current else _PAST_WEIGHT)


def _suggestions(view: View) -> Iterator[Waiting]:
    stake = Stake("answer", "No answer has it until it is kept.")
    for domain in view.scope.domains:
        ids = view.newest(Filter(domain, ("suggestion",)), ALL)
        for note in view.notes(ids).values():
            if note.current:
                yield Waiting(view, "suggestion", [note], _SUGGESTION_WEIGHT, stake)
