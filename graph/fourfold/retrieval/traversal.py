"""Answers a question by following links from the best starting notes."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from fourfold.errors import InputError
from fourfold.graph.note_names import ambiguity_message, find_notes, looks_like_id, resolve
from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.replies import Answer
from fourfold.model.vocabulary import (
    ASIDE_KINDS,
    DOMAIN_NAMES,
    LAYERS,
    LINK_TYPES,
    DomainName,
    Layer,
    LinkType,
)
from fourfold.retrieval import question_starts
from fourfold.retrieval import starts as starting
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.choosing import choose_notes
from fourfold.retrieval.fading import fading_weight, retention_scores
from fourfold.retrieval.passage_links import explains_passages, links_of_passage
from fourfold.retrieval.propagation import ScorePropagation
from fourfold.retrieval.query import MAX_LIMIT, Query, QueryContext, check_among, check_range
from fourfold.retrieval.question import asks_for_impact, kinds_wanted
from fourfold.retrieval.release_questions import ReleaseQuestion
from fourfold.retrieval.scoring import Hit, score, term_weights
from fourfold.retrieval.search import with_successors_first
from fourfold.retrieval.setting_incidents import with_setting_incidents
from fourfold.retrieval.starts import Starts
from fourfold.rules.findings.detectors import DETECTORS
from fourfold.schema.link_types import types_in
from fourfold.text.mentions import names_in
from fourfold.text.words import replace_surrogates

MAX_DEPTH = 6
#: Links are followed from this many of the best matches.
_STARTS = 5
#: The commits behind a passage are looked up for this many of them.
_FOLLOWED_PASSAGES = 2
#: The most links of one type and direction that are followed from a note. The weakest are skipped.
_FANOUT = 8

# These were chosen on the tuning questions.
#: A note that both matches and is reached by a link gets the higher of the two scores, plus this
#: share of the lower.
_BOTH = 0.4
#: The same among a repository's passages, where a busy note's many links are little evidence.
_BOTH_AMONG_PASSAGES = 0.15
#: Multiplies the score of a note of a kind that the question asks for.
_WANTED = 1.15
#: A reply is not padded: a note must reach this share of the best one's score.
_SHARE_OF_BEST = 0.4
#: The share when everything that depends on a note is wanted. It lets three confident hops through.
_REACHED = 0.2


@dataclass(frozen=True, slots=True)
class TraversalOptions:
    limit: int = 8
    depth: int = 3
    domains: tuple[DomainName, ...] = DOMAIN_NAMES
    types: tuple[LinkType, ...] = LINK_TYPES

    @classmethod
    def checked(
        cls,
        limit: int,
        depth: int,
        domains: Collection[DomainName],
        layers: Collection[Layer],
        types: Collection[LinkType],
    ) -> Self:
        check_range("limit", limit, 1, MAX_LIMIT)
        check_range("depth", depth, 0, MAX_DEPTH)
        check_among("domains", domains, DOMAIN_NAMES)
        check_among("layers", layers, LAYERS)
        check_among("types", types, LINK_TYPES)
        chosen = dict.fromkeys([*types, *types_in(*layers)])
        return cls(limit, depth, tuple(domains) or DOMAIN_NAMES, tuple(chosen) or LINK_TYPES)


def traverse(
    context: QueryContext, question: str | None, start: str | None, options: TraversalOptions
) -> Answer:
    """Answer a question, or return what is linked to a starting note."""
    ask = partial(_traverse, context, options)
    dated = ReleaseQuestion(context, question or "", start, options.limit, options.domains, ask)
    answer = dated.answer() or ask(question, start)
    wanted = question if question and "infrastructure" in options.domains else ""
    return with_setting_incidents(context.view, wanted, answer, options.limit) if wanted else answer


def _traverse(
    context: QueryContext, options: TraversalOptions, question: str | None, start: str | None
) -> Answer:
    if question is None and start is None:
        raise InputError("give a question, or a note to start from")
    query = None
    starts = _starts_by_name(
        context, question if start is None else start, required=start is not None
    )
    if question is not None and (start is not None or starts is None):
        query = question_starts.prepare(context, context.query(question, "question"))
        starts = starts or question_starts.from_question(
            context, query, DOMAIN_NAMES, options.limit
        )
        if starts.hits and asks_for_impact(query.text):
            _, best = max((hit.score, id) for id, hit in starts.hits.items())
            starts = starting.from_note(context.view, starts.hits[starts.anchor or best].note)
    answer = follow_links(context.view, starts or Starts(), query, options, context)
    if question and question.lstrip().lower().startswith("who"):
        context.notices.extend(_author_notices(context.view, answer))
    return answer.but(notices=tuple(dict.fromkeys(context.notices)))


def _starts_by_name(context: QueryContext, name: str | None, *, required: bool) -> Starts | None:
    """Return the starts for a text that names a note or a path, or None if it may be a question."""
    name, view = replace_surrogates(name or "").strip(), context.view
    notes = find_notes(context.view, name, context.repo)
    if not notes and name and (starts := starting.from_path(context.view, name, context.repo)).hits:
        return starts if required or "/" in name or "." in name else None
    if (
        not notes
        and " " not in name
        and (
            aside := find_notes(
                view.with_scope(replace(view.scope, recall=False)), name, context.repo
            )
        )
    ):
        why = aside[0].kind if aside[0].kind in ASIDE_KINDS else aside[0].stage
        context.notices.append(f"{name} is outside recall ({why}), but can be read by its id.")
        return Starts()
    if not notes and not required and _is_one_name(name):
        context.notices.append(f"No note goes by the name {name}, and no commit changes it.")
        return Starts()
    if len(notes) == 1 or required:
        return starting.from_note(context.view, resolve(context.view, name, context.repo))
    if notes and looks_like_id(name):
        context.notices.append(ambiguity_message(name, notes))
        # Such digits as "1450" and "face" may be a question too.
        return None if name.isdigit() or name.isalpha() else Starts()
    return None


def _is_one_name(text: str) -> bool:
    """Return whether a text is just a path, sha or ADR number, which must match exactly."""
    families = {name.family for name, place in names_in(text) if place == 0}
    return " " not in text and bool(
        families & {"adr", "sha"} or ("file" in families and "/" in text)
    )


def _author_notices(view: View, answer: Answer) -> list[str]:
    notes = view.notes(note.id for note in answer.notes).values()
    names = dict.fromkeys(
        n.author for n in notes if n.author and n.kind == "commit" and "bot" not in n.tags
    )
    return [f"These commits are by {', '.join(names)}."] if names else []


def follow_links(
    view: View,
    starts: Starts,
    query: Query | None,
    options: TraversalOptions,
    context: QueryContext | None = None,
) -> Answer:
    """Follow links from the starts, and return the best notes.

    With a `context`, faded ones rank lower.
    """
    ranked = sorted(starts.hits.values(), key=lambda hit: (-hit.score, hit.note.id))
    if not ranked:
        return Answer(notes=())
    # With no question, or one about impact, everything reached is wanted. Otherwise only the best
    # is.
    everything = query is None or asks_for_impact(query.text)
    floor = _REACHED if everything else _SHARE_OF_BEST
    propagation = ScorePropagation({hit.note.id: hit.score for hit in ranked[:_STARTS]})
    # A question about one passage is not answered by what merely concerns the same file.
    by_passage = starts.by_passage and not everything
    near = [hit for hit in ranked[:_FOLLOWED_PASSAGES] if by_passage and options.depth]
    unstored = [*starts.links, *(link for hit in near for link in links_of_passage(view, hit))]
    links = {link.key: link for link in unstored if link.type in options.types}
    for _ in range(options.depth):
        frontier = propagation.frontier(floor * ranked[0].score, max(_STARTS, 2 * options.limit))
        fanout = max(_FANOUT, options.limit if everything else 0)
        walked = view.hops(frontier, options.types, fanout)
        # An answer about impact follows only accepted links.
        sure = [k for k in walked if k.state == "accepted" or not (query and everything)]
        links |= {k.key: k for k in _usable(view, sure, by_passage=by_passage)}
        propagation.spread(view, links.values())
    hits = starts.hits | _score_reached(
        view, starts, query, [i for i in propagation.best if i not in starts.hits]
    )
    wanted = kinds_wanted(query.text) if query else frozenset()
    totals = {}
    for id, hit in hits.items():
        own = hit.score if hit.relevant or id in propagation.best else 0
        parts = sorted((own, propagation.inherited(id) * starts.timeliness(hit.note)))
        both = _BOTH_AMONG_PASSAGES if by_passage else _BOTH
        totals[id] = (parts[1] + both * parts[0]) * (_WANTED if hit.note.kind in wanted else 1)
    if head := starts.anchor or _leading_decision(hits, totals, wanted):
        totals[head] = 1.01 * max(totals.values())
    least = floor * min(max(totals.values()), 1)
    totals = {
        id: t for id, t in totals.items() if t >= least and hits[id].note.domain in options.domains
    }
    if context:
        fading = retention_scores(view, totals.keys() - {head}, context.forgetting, context.now)
        totals |= {id: totals[id] * fading_weight(left) for id, left in fading.items()}
    chosen = choose_notes(hits, totals, propagation, options.limit, by_passage=by_passage)
    notes = with_successors_first(view, chosen)[: options.limit]
    return _build_answer(view, notes, hits, query, list(links.values()), options, by_passage)


def _usable(view: View, links: Iterable[Link], *, by_passage: bool) -> list[Link]:
    """Return the visible links. With `by_passage`, leave out those that explain no passage."""
    visible = view.visible(links)
    if not by_passage:
        return visible
    return [link for link in visible if explains_passages(link, *view.notes(link.key[:2]).values())]


def _leading_decision(
    hits: dict[str, Hit], totals: dict[str, float], wanted: frozenset[str]
) -> str | None:
    """Return the decision that should head an answer, if a requirement only just outscores it."""
    ranked = sorted(totals, key=lambda id: (-totals[id], id))
    kinds = [hits[id].note.kind for id in ranked[:2]]
    return ranked[1] if "decision" in wanted and kinds == ["requirement", "decision"] else None


def _score_reached(
    view: View, starts: Starts, query: Query | None, ids: list[str]
) -> dict[str, Hit]:
    if query is None or asks_for_impact(query.text):
        return {id: Hit(note, 0) for id, note in view.notes(ids).items()}
    hits = score(view, query, ids)
    answering = starts.rescore(hits.values()) if starts.rescore else hits
    for hit in answering.values():
        hit.score *= starts.timeliness(hit.note)
    return {id: answering.get(id) or replace(hit, score=0) for id, hit in hits.items()}


def _build_answer(
    view: View,
    notes: list[Note],
    hits: dict[str, Hit],
    query: Query | None,
    walked: list[Link],
    options: TraversalOptions,
    by_passage: bool,
) -> Answer:
    ids = {note.id for note in notes}
    among = (k for k in view.hops(ids, options.types, 4 * _FANOUT) if k.ends <= ids)
    around = _usable(view, among, by_passage=by_passage)
    between = sorted(
        {k.key: k for k in [*walked, *around] if k.ends <= ids}.values(),
        key=lambda k: (k.state != "accepted", -k.confidence, k.key),
    )
    groups = {id: {id} for id in ids}
    links = []
    for link in between:
        # A proposed link is shown only if it alone connects two notes, or is a suspected cause.
        if (
            link.state == "accepted"
            or link.type == "caused_by"
            or link.target not in groups[link.source]
        ):
            links.append(link)
            joined = groups[link.source] | groups[link.target]
            groups |= dict.fromkeys(joined, joined)
    findings = [
        f
        for f in view.findings(ids)
        if f.state == "open"
        and (f.note in ids or (DETECTORS[f.type].is_urgent and notes[0].id in f.against))
    ]
    weights = term_weights(query) if query else None
    quoted = {id: (hit.passage, "") for id, hit in hits.items()}
    quoted |= {n.id: (hits[n.id].passage, hits[n.id].second) for n in notes[:2] if n.id in hits}
    return Answer(
        notes=tuple(brief(note, weights, *quoted.get(note.id, ())) for note in notes),
        links=tuple(links),
        findings=tuple(findings[: options.limit]),
    )
