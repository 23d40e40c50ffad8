"""Puts the comment, the commits and the notes behind them in order, and links them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from fourfold.model.backgrounds import Background
from fourfold.model.records import Link
from fourfold.model.replies import Answer, Brief
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, Layer
from fourfold_services.lines.evidence import what_it_did
from fourfold_services.lines.places import Place
from fourfold_services.lines.ranking import LineChange

#: This many commits come before the notes behind them.
_LEADING = 3


@dataclass(frozen=True)
class Options:
    limit: int
    depth: int
    domains: Collection[DomainName]
    layers: Collection[Layer]
    as_of: datetime | None


def assemble(
    repo: str | None,
    place: Place,
    comment: Brief | None,
    changes: Sequence[LineChange],
    known: Mapping[str, Background],
    weights: Mapping[str, float],
    options: Options,
) -> Answer:
    commits: list[Brief] = []
    evidence: dict[str, str] = {}
    for change in changes:
        words = change.words
        if background := known.get(words.commit.sha):
            if words.entry and words.entry.path not in known:
                words = replace(words, entry=None)
            commits.append(words.brief(background, repo, words.quoted(weights)))
            evidence[background.id] = what_it_did(change.steps, place, place.path in known)
    own = [*filter(None, [comment]), *commits]
    links = [
        _link(note, own[0], "; ".join(evidence[n.id] for n in (note, own[0]) if n.id in evidence))
        for note in own[1:]
    ]
    names = [*(commit.ref or "" for commit in commits), *[place.path] * bool(comment)]
    behind = [known[name] for name in names if name in known]
    links += [link for background in behind for link in background.links]
    related = [n for background in behind for n in background.related if n.id not in evidence]
    # A merge without words of its own only gives the address of its request, so it comes last.
    ends = [end for link in links for end in link.ends]
    bare = [n for n in related if n.kind == "commit" and not n.passage and ends.count(n.id) == 1]
    incidents = known[place.path].incidents if place.path in known and own else ()
    links += [_link(one, own[0], f"it names the setting at {place.name}") for one in incidents]
    related = [*incidents, *related]
    leading = len(own) - len(commits) + _LEADING
    ordered = [*own[:leading], *(n for n in related if n not in bare), *own[leading:], *bare[:1]]
    domains = options.domains or DOMAIN_NAMES
    wanted = {note.id: note for note in ordered if note.domain in domains}
    notes = list(wanted.values())[: options.limit]
    ids = {note.id for note in notes}
    findings = {f.id: f for background in behind for f in background.findings if f.note in ids}
    return Answer(
        notes=tuple(notes),
        links=tuple({link.key: link for link in links if link.ends <= ids}.values()),
        findings=tuple(findings.values()),
    )


def _link(note: Brief, first: Brief, reason: str) -> Link:
    """Link a note to the comment, or else to the best commit. Such a link is not stored."""
    return Link(
        source=note.id,
        target=first.id,
        type="relates_to",
        state="accepted",
        confidence=1,
        origin="reference",
        reason=reason,
        since=note.at,
    )
