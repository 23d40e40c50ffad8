"""Builds links: chooses a link's type and direction, and quotes the notes in its reason."""

import re
from collections.abc import Mapping
from datetime import timedelta
from functools import lru_cache

from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import LinkState, LinkType, Origin
from fourfold.schema.domains.code import changes_only_prose
from fourfold.schema.link_types import LINKS
from fourfold.text.ending_words import ENDS
from fourfold.text.general_words import general_terms
from fourfold.text.hedges import plain_matches
from fourfold.text.pieces import clip, excerpt, sentences, strip_markdown_links, text_after_heading
from fourfold.text.words import spellings, terms

#: The default type of a link, by the kinds of its source and target.
_DEFAULT_TYPES = {
    (source, target): spec.name
    for spec in LINKS.values()
    if spec.is_default
    for source in spec.sources
    for target in spec.targets
}
#: A decision cannot have answered a requirement that came this much later.
_WRITTEN_UP_LATE = timedelta(days=30)
#: A ticket may be filed a few days after the work that it asks for, but not weeks.
_FILED_LATE = timedelta(days=7)
_REMOVES = re.compile(r"^(?:\S+:? )?(?:revert|remove|drop|delete)\b", re.IGNORECASE)
_QUOTE_CHARACTERS = 90
_REASON_WORDS = 3
_GIST_CHARACTERS = 220
_SEARCHED_CHARACTERS = 50_000
_SUMMARIES = [
    re.compile(heading, re.IGNORECASE)
    for heading in (
        "(?:incident |executive )?summary",
        "impact",
        "what happened",
        "decision(?: outcome)?",
    )
]
_DECORATION = re.compile(r"^[ \t]*[-*+] +|\*\*", re.MULTILINE)


def full_text(note: Note) -> str:
    """Return a note's title and content, with the title as a sentence of its own."""
    return note.content if note.text == note.content else f"{note.title}\n\n{note.content}"


def default_link_ends(a: Note, b: Note, *, stated: bool = False) -> tuple[Note, Note, LinkType]:
    """Return the source, target and type for a link, from the notes' kinds and order in time.

    `stated` means that one note refers to the other. If no type is declared for the two kinds, the
    later note `relates_to` the earlier.
    """
    for source, target in ((a, b), (b, a)):
        type = _DEFAULT_TYPES.get((source.kind, target.kind))
        if type == "decided_by" and not stated and source.at - target.at > _WRITTEN_UP_LATE:
            type = "relates_to"
        if type in ("implements", "requires") and not _can_implement(source, target, stated):
            type = "relates_to"
        if type == "deployed_in" and not stated and target.source == "git":
            type = "relates_to"  # Git says exactly what it has.
        if type == "affects" and source.at < target.at:
            type = "supports" if target.kind == "decision" else "relates_to"
        if type:
            return source, target, type
    later, earlier = sorted((a, b), key=lambda note: (note.at, note.id), reverse=True)
    return later, earlier, "relates_to"


def _can_implement(code: Note, target: Note, stated: bool) -> bool:
    """Return whether code can implement or require a target.

    A commit that only edits prose or removes things cannot. Neither can code that is much older
    than the target, nor a commit from before a decision that replaces something: it resembles the
    decision because it built what is replaced.
    """
    if code.kind == "commit" and changes_only_prose(code):
        return False
    if stated or not KINDS[code.kind].is_code:
        return True
    removes = (
        code.kind == "commit" and _REMOVES.search(code.title) and not _REMOVES.search(target.title)
    )
    is_earlier = (code.kind, target.kind) == ("commit", "decision") and code.at < target.at
    if is_earlier and any(plain_matches(full_text(target)[:_SEARCHED_CHARACTERS], ENDS)):
        return False
    slack = _WRITTEN_UP_LATE if target.kind == "decision" else _FILED_LATE
    predates = target.kind != "config" and target.at - max(code.at, code.changed) > slack
    return not removes and not (predates and target.at != target.recorded)


def make_link(
    ends: tuple[Note, Note, LinkType],
    reason: str,
    origin: Origin,
    confidence: float = 1,
    state: LinkState = "accepted",
) -> Link:
    """Return a link between two notes. It takes effect when the later of them did."""
    source, target, type = ends
    return Link(
        source=source.id,
        target=target.id,
        type=type,
        state=state,
        confidence=round(confidence, 2),
        origin=origin,
        reason=reason,
        since=max(source.since, target.since),
    )


def similarity_reason(
    source: Note, target: Note, shared: Mapping[str, float], neighbour: Note | None = None
) -> str:
    """Return a link's reason: the words of each note that are most like the other note.

    Of a `neighbour` that both are linked to it gives only the kind, so that none of its text
    outlives it.
    """
    quotes = " ↔ ".join(f"“{_best_quote(note, shared)}”" for note in (source, target))
    spelled = spellings(source.text[:_SEARCHED_CHARACTERS])
    ranked = sorted(shared.keys() - general_terms(), key=lambda term: (-shared[term], term))
    words = [spelled[term] for term in ranked if term in spelled][: _REASON_WORDS * 3]
    # `GitHub` is also indexed as `Git` and `Hub`.
    whole = [word for word in words if not any(word in other != word for other in words)]
    grounds = [f"both say {', '.join(whole[:_REASON_WORDS])}"] if whole else []
    if neighbour and len(whole) < _REASON_WORDS:
        grounds.append(f"both bear on the same {neighbour.kind.replace('_', ' ')}")
    return f"{quotes}; {', and '.join(grounds) or 'close in meaning'}"


def gist(note: Note) -> str:
    """Return one line that sums up what a note says beyond its title."""
    plain = _DECORATION.sub("", note.content[:20_000]) if note.path else ""
    body = next(filter(None, (text_after_heading(plain, heading) for heading in _SUMMARIES)), "")
    said = " ".join(sentences((body or note.content)[:3_000]))
    title = note.title.rstrip("…")
    return clip(
        strip_markdown_links(said if title != note.title else said.removeprefix(title).strip(" .")),
        _GIST_CHARACTERS,
    )


def _best_quote(note: Note, shared: Mapping[str, float]) -> str:
    """Return the title, or the one sentence, that has the most of the shared words."""
    options = _quotable_sentences(note.title, note.content[:_SEARCHED_CHARACTERS])
    best = max(options, key=lambda text: sum([w for t, w in shared.items() if t in options[text]]))
    return excerpt(best, shared, _QUOTE_CHARACTERS) if " " in best else best[-_QUOTE_CHARACTERS:]


@lru_cache(maxsize=128)
def _quotable_sentences(title: str, content: str) -> dict[str, frozenset[str]]:
    """Return a note's title and sentences with their terms.

    It is cached: many links quote one note.
    """
    return {
        text: frozenset(terms(text)) for text in (title, *sentences(strip_markdown_links(content)))
    }
