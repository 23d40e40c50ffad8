"""Builds the answer about a place: its comment, its commits, and the notes behind those."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from fourfold.memory import MemoryAPI
from fourfold.model import times
from fourfold.model.backgrounds import Background, Source
from fourfold.model.records import Link
from fourfold.model.replies import Answer, Brief
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, Layer
from fourfold.text.reasons import reason_strength
from fourfold.text.secrets import mask
from fourfold.text.weights import even_weights
from fourfold_services.git.position import head_of
from fourfold_services.lines.comments import NearComment, comment_brief, comments_on
from fourfold_services.lines.commit_words import share_named
from fourfold_services.lines.evidence import what_it_did
from fourfold_services.lines.history import History
from fourfold_services.lines.places import Place
from fourfold_services.lines.ranking import LineChange, committed_lines, rank_changes
from fourfold_services.lines.stored import look_up
from fourfold_services.lines.tokens import names_among, tokens_of
from fourfold_services.lines.tracing import trace
from fourfold_services.runtime.project import ProjectContext

#: A commit must reach this share of the best one's score, unless it wrote the lines.
_SHARE_OF_BEST = 0.2
#: This many commits come before the notes behind them.
_LEADING = 3
#: A comment this near is about the line whatever it says. One further up must name its code.
_NEAR = 2


@dataclass(frozen=True)
class Options:
    limit: int
    depth: int
    domains: Collection[DomainName]
    layers: Collection[Layer]
    as_of: datetime | None


def explain(
    project: ProjectContext, memory: MemoryAPI, place: Place, asked: str, options: Options
) -> Answer:
    """Explain a place. `asked` is the rest of the question, which guides what is quoted."""
    first, last = place.lines
    filled = [n for n in range(first, last + 1) if names_among(tokens_of(place.text[n - 1]))]
    filled = filled or [first]
    code = names_among(t for n in filled[: 1 if place.symbol else 20] for t in _tokens(place, n))
    about = mask(" ".join([asked, *sorted(code)]))[:2_000]
    weights, history = even_weights(about), History(project.root)
    comments = _comments(place, weights)
    try:
        head = head_of(project.root)
        numbers = committed_lines(history, head, place) if head else {}
        lines = sorted({line for n in filled if (line := numbers.get(n))})
        changes = rank_changes(history, head, place.path, lines, weights) if head else []
        if as_of := options.as_of:
            changes = [change for change in changes if change.words.commit.authored <= as_of]
            comments = [c for c in comments if _written(history, head, place, numbers, c) <= as_of]
    finally:
        history.stop()
    changes = _worth_showing(changes)[: options.limit]
    sources = [
        *(Source(kind="file", name=c.words.entry.path) for c in changes if c.words.entry),
        Source(kind="file", name=place.path, about=about),
        *(Source(kind="commit", name=change.words.commit.sha, about=about) for change in changes),
    ]
    known = look_up(
        memory, project.root, sources, depth=options.depth, layers=options.layers, as_of=as_of
    )
    own = known.get(place.path) if comments else None
    comment = (
        comment_brief(own, project.repo, place.path, comments, weights, place.name) if own else None
    )
    answer = _assemble(project.repo, place, comment, changes, known, weights, options)
    notices = [*place.notices, *sorted(history.notices)]
    if not lines:
        notices.append(f"{place.name} is not committed yet, so it has no history.")
    elif as_of and not changes:
        notices.append(f"{place.name} was written after that date.")
    states = {known[sha].state for c in changes if (sha := c.words.commit.sha) in known}
    if "unknown" in states and not as_of:
        notices.append(
            "Some of these commits are not ingested: `fourfold ingest .` adds their links."
        )
    return answer.but(notices=tuple(notices))


def _tokens(place: Place, line: int) -> Sequence[str]:
    return tokens_of(place.text[line - 1])


def _comments(place: Place, weights: Mapping[str, float]) -> list[NearComment]:
    found = comments_on(place.outline, place.lines) if place.outline else []
    return [
        near
        for near in found
        if near.distance <= _NEAR
        or (reason_strength(near.text) and share_named(near.text, weights))
    ]


def _written(
    history: History,
    head: str | None,
    place: Place,
    numbers: Mapping[int, int | None],
    near: NearComment,
) -> datetime:
    """Return when a comment got its present words."""
    dates = []
    for number, _ in near.comment.words:
        line, committed = numbers.get(number), history.lines(head or "", place.path)
        if not (head and line and committed and committed[line - 1] == place.text[number - 1]):
            return times.now()
        if step := next(trace(history, head, place.path, line), None):
            dates.append(step.commit.authored)
    return max(dates, default=times.now())


def _worth_showing(changes: list[LineChange]) -> list[LineChange]:
    return [
        change
        for change in changes
        if change.score >= _SHARE_OF_BEST * changes[0].score
        or any(step.before is None and step.lasting for step in change.steps[:1])
    ]


def _assemble(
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
    links = [_line_link(note, own[0], evidence) for note in own[1:]]
    names = [*(commit.ref or "" for commit in commits), *[place.path] * bool(comment)]
    behind = [known[name] for name in names if name in known]
    links += [link for background in behind for link in background.links]
    related = [n for background in behind for n in background.related if n.id not in evidence]
    # A merge without words of its own only gives the address of its request, so it comes last.
    ends = [end for link in links for end in link.ends]
    bare = [n for n in related if n.kind == "commit" and not n.passage and ends.count(n.id) == 1]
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


def _line_link(commit: Brief, first: Brief, evidence: Mapping[str, str]) -> Link:
    """Link a commit to the comment, or else to the best commit. Such a link is not stored."""
    reason = "; ".join(evidence[note.id] for note in (commit, first) if note.id in evidence)
    return Link(
        source=commit.id,
        target=first.id,
        type="relates_to",
        state="accepted",
        confidence=1,
        origin="reference",
        reason=reason,
        since=commit.at,
    )
