"""Chooses the limits to show beside a new requirement: a reader may see what no rule can."""

import numpy as np

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View, kind_term
from fourfold.model.entries import Passage
from fourfold.model.manuals import is_manual
from fourfold.model.records import Note
from fourfold.model.replies import Brief
from fourfold.model.visibility import is_comment
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.retrieval.briefs import PASSAGE_CHARACTERS, brief
from fourfold.rules.findings.clashes import find_clash
from fourfold.rules.findings.conflicts import LIMITING_KINDS, conflict_candidates, may_limit
from fourfold.rules.findings.demands import demands
from fourfold.rules.findings.limits import Limits, stated_limits
from fourfold.schema.link_building import full_text
from fourfold.stores.records import Filter, Vectors
from fourfold.text.measures import Measure
from fourfold.text.pieces import clip
from fourfold.text.words import terms

_SHOWN = 4
#: How many notes each search brings from each domain, and how many words it looks for.
_SEARCHED, _SEARCH_TERMS = 10, 24
#: What is added to the cosine of two notes: for all of the requirement's words, for all of the
#: title's, for a limit on a sort of figure that is asked for, and for a sure link. Chosen from a
#: small grid on the tuning cases, where the choices differed by a case or two.
_WORDS, _TITLE, _SAME_SORT, _LINKED = 0.4, 0.3, 0.05, 0.1
#: A note that is not linked needs this score, by whether it is a short prohibition. What breaks
#: one of those is often said in quite other words.
_MIN_SCORE = {False: 0.3, True: 0.15}
#: A limit is worth quoting if it has this share of the requirement's words, about two of ten, or
#: a figure of the sort that is asked for.
_RELEVANT = 0.2


def nearby_limits(view: View, requirement: Note) -> tuple[Brief, ...]:
    """Return the limits that a requirement may break, those of its findings first."""
    work, weights = UnitOfWork(view), _word_weights(view, requirement)
    linked = {one.note.id: one.confidence for one in conflict_candidates(work, requirement)}
    vector = _vectors(view.passages([requirement.id])[requirement.id])[:1]
    found = view.notes([*linked, *_search(view, vector, list(weights)[:_SEARCH_TERMS])])
    notes = {
        id: note
        for id, note in found.items()
        if id in linked or not (is_manual(note) or is_comment(note))
    }
    closest = {id: _closest(own, vector, weights) for id, own in view.passages(notes).items()}
    scores = {
        id: score + _TITLE * _title_share(notes[id], weights) + _LINKED * linked.get(id, 0)
        for id, (score, _) in closest.items()
    }
    broken = {id for f in view.findings([requirement.id]) if f.state == "open" for id in f.against}
    asked = {sort for d in demands(full_text(requirement)) for sort in _sorts_of(d.measure)}
    ranked = []
    # Reading limits is the slow part, so it is done only for notes that could still be shown.
    for id in sorted(scores, key=lambda id: (id not in broken, -scores[id], id))[: 3 * _SHOWN]:
        note, limits = notes[id], stated_limits(full_text(notes[id]))
        alike = {figure.sentence for figure in limits.worded if _sorts_of(figure) & asked}
        score = scores[id] + _SAME_SORT * bool(alike)
        least = _MIN_SCORE[bool(limits.prohibitions) and len(note.content) <= PASSAGE_CHARACTERS]
        worth = limits.sentences or note.kind in ("decision", "incident") or _is_remark(note)
        if worth and (id in linked or score >= least) and may_limit(work, requirement, note):
            clash = find_clash(
                full_text(requirement), full_text(note), incident=note.kind == "incident"
            )
            stated = clash.limit if clash else _best_sentence(limits, alike, weights)
            ranked.append((id not in broken, -score, id, stated))
    return tuple(
        _quoted(notes[id], stated, closest[id][1], weights)
        for *_, id, stated in sorted(ranked)[:_SHOWN]
    )


def _search(view: View, vector: list[Vectors], words: list[str]) -> list[str]:
    counts, found = view.word_counts(map(kind_term, LIMITING_KINDS)), []
    for domain in DOMAIN_NAMES:
        if kinds := tuple(kind for kind in LIMITING_KINDS if counts.of(kind_term(kind), domain)):
            where = Filter(domain, kinds)
            found += view.matching(where, [words], _SEARCHED)[0] if words else []
            found += view.nearest(where, np.array(vector), _SEARCHED)[0] if vector else []
    return found


def _vectors(passages: list[Passage]) -> list[Vectors]:
    return [np.frombuffer(passage.vector, "<f4") for passage in passages if passage.vector]


def _word_weights(view: View, requirement: Note) -> dict[str, float]:
    """Return each word's share of a requirement, the rarest first."""
    words = {term for term in terms(requirement.text) if not term.isdigit()}
    counts = view.word_counts(words)
    rarity = sorted(((counts.rarity(term), term) for term in words), reverse=True)
    total = sum(weight for weight, _ in rarity) or 1
    return {term: weight / total for weight, term in rarity}


def _share(stems: list[str], weights: dict[str, float]) -> float:
    return sum(weights[stem] for stem in sorted(weights.keys() & stems))


def _title_share(note: Note, weights: dict[str, float]) -> float:
    """Return how much of a note's title, which names its subject, the requirement has."""
    title = set(terms(note.title))
    return len(title & weights.keys()) / max(len(title), 2)


def _closest(
    passages: list[Passage], vector: list[Vectors], weights: dict[str, float]
) -> tuple[float, str]:
    """Return the score and the text of a note's passage that is most like the requirement."""
    # A note's title and tags stand in a passage of their own, and hold for all the others.
    title = [stem for p in passages if p.position < 0 for stem in p.terms.split()]
    scored = (
        (
            sum(float(own @ other) for own in vector for other in _vectors([passage]))
            + _WORDS * _share(title + passage.terms.split(), weights),
            passage.text,
        )
        for passage in passages
        if passage.position >= 0
    )
    return max(scored, default=(0, ""))


def _sorts_of(measure: Measure) -> set[tuple[str, bool]]:
    """Return what a figure measures. Two counts are alike only if they count the same thing."""
    is_count = measure.dimension == "count" and not measure.period
    names = measure.things if is_count else [measure.dimension]
    return {(name, bool(measure.period)) for name in names}


def _best_sentence(limits: Limits, alike: set[str], weights: dict[str, float]) -> str:
    """Return the sentence with the limit that bears most on the requirement, if any does."""
    scored = ((_share(terms(s), weights) + _RELEVANT * (s in alike), s) for s in limits.sentences)
    share, sentence = max(scored, default=(0, ""))
    return sentence if share >= _RELEVANT else ""


def _is_remark(note: Note) -> bool:
    """Whether somebody wrote down a setting or a rule, as opposed to a file that was read."""
    return note.kind != "fact" and not note.path


def _quoted(note: Note, stated: str, closest: str, weights: dict[str, float]) -> Brief:
    """Quote a short note whole, and of a long one its limit, or else its closest passage."""
    if len(note.content) <= PASSAGE_CHARACTERS:
        return brief(note).but(caveats=())
    shown = brief(note, weights, stated.strip("…") or closest)
    return shown.but(caveats=(), passage=clip(stated or shown.passage, PASSAGE_CHARACTERS))
