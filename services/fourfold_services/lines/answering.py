"""Answers "why" for the command, the tool and the page alike."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from fourfold.model import times
from fourfold.model.replies import Answer
from fourfold.model.vocabulary import DomainName, Layer
from fourfold_services.lines.questions import Mention, mentions_in
from fourfold_services.runtime.project import ProjectContext

if TYPE_CHECKING:
    from fourfold.memory import MemoryAPI
    from fourfold_services.lines.places import Place

_NO_CHECKOUT = (
    "The history of a line is read from a checkout, which this server cannot do for you. "
    "Any notes are about {path} as a whole. For the line, run `fourfold why` or `fourfold serve` "
    "in a clone."
)


def why(
    project: ProjectContext,
    memory: "MemoryAPI",
    question: str,
    *,
    folder: Path | None = None,
    limit: int = 8,
    depth: int = 3,
    domains: Collection[DomainName] = (),
    layers: Collection[Layer] = (),
    as_of: str | None = None,
) -> Answer:
    """Answer from the checkout if the question names lines or a symbol, and else from the graph.

    Args:
        project: The caller's project.
        memory: Its memory, limited to what the caller may read.
        question: The question.
        folder: Where a relative path starts, if it is not a path from the repository's root.
        limit: The most notes.
        depth: The most links to follow in a row.
        domains: Only notes of these domains.
        layers: Only links of these layers.
        as_of: Leave out what came after this date. A line's number is still today's.

    Raises:
        InputError: An argument is bad, or a file has no such line or symbol.
    """

    def traverse(text: str) -> Answer:
        return memory.traverse(
            text, limit=limit, depth=depth, domains=domains, layers=layers, as_of=as_of
        )

    def explained(place: "Place", asked: str) -> Answer:
        from fourfold.retrieval.query import parse_time_bound
        from fourfold.retrieval.traversal import TraversalOptions
        from fourfold_services.lines.assembling import Options
        from fourfold_services.lines.explaining import explain

        TraversalOptions.checked(limit, depth, domains, layers, ())
        moment = parse_time_bound("as_of", as_of, times.end_of)
        return explain(
            project, memory, place, asked, Options(limit, depth, domains, layers, moment)
        )

    mentions, notice = mentions_in(question), _NO_CHECKOUT
    has_checkout = project.checkout and project.local
    if mentions and has_checkout:
        from fourfold_services.lines.places import find_place

        for mention in mentions:
            if place := find_place(project, mention, folder or project.root):
                answer = explained(place, mention.rest)
                return _with_graph(answer, mention, question, traverse, limit)
        notice = "{path} is not in the checkout, so its lines cannot be read."
    if not (named := next((mention for mention in mentions if mention.is_certain), None)):
        answer = traverse(question)
        if has_checkout and not answer.notes and (place := _unindexed(project, question, answer)):
            return explained(place, question)
        return answer
    path = project.relative_path(named.path) if project.local else named.path
    answer = traverse(f"{named.rest} {path}".strip())
    return answer.but(notices=(notice.format(path=path), *answer.notices))


def _unindexed(project: ProjectContext, question: str, answer: Answer) -> "Place | None":
    """Return the line that has the identifiers for want of which an answer is empty."""
    from fourfold.retrieval.answerability import unmentioned_words
    from fourfold.retrieval.question import identifiers_in
    from fourfold_services.lines.places import place_using

    names = unmentioned_words(answer.notices)
    return place_using(project.root, names) if set(names) <= set(identifiers_in(question)) else None


def _with_graph(
    answer: Answer, mention: Mention, question: str, traverse: Callable[[str], Answer], limit: int
) -> Answer:
    """Add the graph's answer where the question is about more than the place.

    A plain word may be a subject as well as a symbol, so there the graph's answer comes first.
    """
    is_word = question.strip().isalpha() and not re.search("[a-z][A-Z]", question)
    if not (mention.rest or is_word):
        return answer
    other = traverse(question if is_word else mention.rest)
    first, second = (other, answer) if is_word else (answer, other)
    kept = max(limit - len(second.notes), (limit + 1) // 2)
    notes = {note.id: note for note in first.notes[:kept]}
    notes |= {note.id: note for note in second.notes if note.id not in notes}
    ids = set(list(notes)[:limit])
    links = {link.key: link for link in (*first.links, *second.links) if link.ends <= ids}
    findings = {finding.id: finding for finding in (*first.findings, *second.findings)}
    return Answer(
        notes=tuple(notes.values())[:limit],
        links=tuple(links.values()),
        findings=tuple(findings.values()),
        notices=answer.notices + (other.notices if other.notes else ()),
    )
