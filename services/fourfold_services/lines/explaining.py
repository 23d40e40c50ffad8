"""Builds the answer about a place: its comment, its commits, and the notes behind those."""

from collections.abc import Mapping
from datetime import datetime

from fourfold.memory import MemoryAPI
from fourfold.model import times
from fourfold.model.backgrounds import MAX_ABOUT, Source
from fourfold.model.forges import file_url
from fourfold.model.replies import Answer
from fourfold.model.source_lines import Lines
from fourfold.text.reasons import reason_strength
from fourfold.text.secrets import mask
from fourfold.text.weights import even_weights
from fourfold_services.lines.assembling import Options, assemble
from fourfold_services.lines.comments import NearComment, comment_brief, comments_on
from fourfold_services.lines.commit_words import share_named
from fourfold_services.lines.committed import Committed, find_committed
from fourfold_services.lines.history import History
from fourfold_services.lines.places import Place
from fourfold_services.lines.ranking import LineChange, rank_changes
from fourfold_services.lines.stored import look_up
from fourfold_services.lines.tokens import names_among, tokens_of
from fourfold_services.lines.tracing import trace
from fourfold_services.runtime.project import ProjectContext

#: A commit must reach this share of the best one's score, unless it wrote the lines.
_SHARE_OF_BEST = 0.2
#: A comment this near is about the line whatever it says. One further up must name its code.
_NEAR = 2
#: The names in this many lines of a range guide what is quoted.
_QUOTING_LINES = 20


def explain(
    project: ProjectContext, memory: MemoryAPI, place: Place, asked: str, options: Options
) -> Answer:
    """Explain a place. `asked` is the rest of the question, which guides what is quoted."""
    first, last = place.lines
    names = {n: names_among(tokens_of(place.text[n - 1])) for n in range(first, last + 1)}
    filled = [n for n, own in names.items() if own] or [first]
    code = {name for n in filled[: 1 if place.symbol else _QUOTING_LINES] for name in names[n]}
    about = mask(" ".join([asked, *sorted(code)]))[:MAX_ABOUT]
    weights, history, as_of = even_weights(about), History(project.root), options.as_of
    comments = _comments(place, weights)
    try:
        old = find_committed(history, place)
        lines = sorted({line for n in filled if old and (line := old.number_of(n))})
        changes = rank_changes(history, old.head, old.path, lines, weights) if old else []
        if as_of:
            changes = [change for change in changes if change.words.commit.authored <= as_of]
            comments = [c for c in comments if _written(history, old, c) <= as_of]
    finally:
        history.stop()
    changes = _worth_showing(changes)[: options.limit]
    sources = [
        *(Source(kind="file", name=c.words.entry.path) for c in changes if c.words.entry),
        Source(kind="file", name=place.path, about=about, settings=place.setting_names),
        *(Source(kind="commit", name=change.words.commit.sha, about=about) for change in changes),
    ]
    known = look_up(
        memory, project.root, sources, depth=options.depth, layers=options.layers, as_of=as_of
    )
    own = known.get(place.path) if comments else None
    comment = (
        comment_brief(own, project.repo, place.path, comments, weights, place.name) if own else None
    )
    if comment and comment.url:
        comment = comment.but(url=_committed_url(project.repo, old, comment.lines))
    answer = assemble(project.repo, place, comment, changes, known, weights, options)
    notices = [*place.notices, *sorted(history.notices)]
    if not lines:
        notices.append(f"{place.name} is not committed yet, so it has no history.")
    elif old and any(old.is_edited(n) for n in filled):
        notices.append(f"{place.name} has uncommitted edits. This is its history before them.")
    elif not (changes or any(names.values())):
        notices.append(f"{place.name} has no code to follow. Ask about a line beside it.")
    elif as_of and not changes:
        notices.append(f"{place.name} was written after that date.")
    states = {known[sha].state for c in changes if (sha := c.words.commit.sha) in known}
    if "unknown" in states and not as_of:
        notices.append(
            "Some of these commits are not ingested: `fourfold ingest .` adds their links."
        )
    return answer.but(notices=tuple(notices))


def _committed_url(repo: str | None, old: Committed | None, lines: Lines | None) -> str | None:
    """Return the address of lines on disk, which the forge has only as they were committed."""
    if old is None or lines is None:
        return None
    kept = [number for n in range(lines[0], lines[1] + 1) if (number := old.number_of(n))]
    return file_url(repo, old.path, (min(kept), max(kept)) if kept else None)


def _comments(place: Place, weights: Mapping[str, float]) -> list[NearComment]:
    found = comments_on(place.outline, place.lines) if place.outline else []
    if place.symbol:
        own = [near for near in found if (near.comment.stands_on or (0, 0))[0] <= place.lines[0]]
        found = [near for near in own if near.comment.symbol == place.symbol] or found
    return [
        near
        for near in found
        if near.distance <= _NEAR
        or (reason_strength(near.text) and share_named(near.text, weights))
    ]


def _written(history: History, old: Committed | None, near: NearComment) -> datetime:
    """Return when a comment got its present words."""
    dates = []
    for number, _ in near.comment.words:
        if old is None or old.is_edited(number):
            return times.now()
        if step := next(trace(history, old.head, old.path, old.number_of(number) or 0), None):
            dates.append(step.commit.authored)
    return max(dates, default=times.now())


def _worth_showing(changes: list[LineChange]) -> list[LineChange]:
    return [
        change
        for change in changes
        if change.score >= _SHARE_OF_BEST * changes[0].score
        or any(step.before is None and step.lasting for step in change.steps[:1])
    ]
