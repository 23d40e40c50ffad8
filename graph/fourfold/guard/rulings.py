"""Finds the decisions, rules, incidents and rejected requests that speak against changed code."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from fourfold.graph.view import View, kind_term
from fourfold.guard.undoing import undone_among
from fourfold.model.changes import ChangedCode, Effect, Ruling
from fourfold.model.kinds import KINDS
from fourfold.model.records import Note
from fourfold.retrieval.briefs import brief
from fourfold.schema.keys import attribute_key
from fourfold.stores.records import Filter
from fourfold.text import rulings as wording
from fourfold.text.pieces import sentences, text_after_heading
from fourfold.text.quoting import quote
from fourfold.text.reasons import reason_strength
from fourfold.text.rulings import Thing
from fourfold.text.weights import even_weights
from fourfold.text.words import terms

_RULES = (*KINDS.names(lambda kind: kind.is_rule), "preference")
#: Requests are many, so they are searched apart and cannot crowd out the rest.
_SEARCHED = (("decision", "incident", *_RULES), ("pull_request",))
_CANDIDATES = 20
_MOST_TERMS = 60
_READ_CHARACTERS = 20_000
_OUTCOME = re.compile(r"decision(?: outcome)?|resolution|chosen option", re.I)
#: The share of a rejected proposal's title that the code must have, for it to be that proposal.
_OF_TITLE = 0.6
_PROPOSING = frozenset(terms("use add adopt switch move enable support introduce make feat adr"))
#: How many of the last comments on a rejected request are read for its reason.
_LAST_COMMENTS = 3


def find_rulings(view: View, changes: Sequence[ChangedCode], repo: str | None) -> list[Ruling]:
    notes = [note for note in _candidates(view, changes) if note.repo in (None, repo) or not repo]
    found = [
        (note, index, *verdict)
        for note in notes
        for index, change in enumerate(changes)
        if _applies_to(note, change.path) and (verdict := _verdict(note, change))
    ]
    undone = undone_among(view, [note for note, *_ in found]) if found else set()
    rulings: dict[str, Ruling] = {}
    for note, index, effect, thing, passage in found:
        if note.id not in undone and note.id not in rulings:
            quoted = brief(note, even_weights(thing), passage)
            is_sure = note.kind != "pull_request"
            if not is_sure and (why := _closing_comment(view, note)):
                passage = quote(why.content, {}).text
                quoted, is_sure = quoted.but(passage=passage, url=why.url or quoted.url), True
            rulings[note.id] = Ruling(change=index, effect=effect, note=quoted, is_sure=is_sure)
    return list(rulings.values())


def _candidates(view: View, changes: Sequence[ChangedCode]) -> list[Note]:
    stems = terms(" ".join(name for change in changes for name in (*change.new, *change.gone)))
    query = list(dict.fromkeys(stems))[:_MOST_TERMS]
    counts = view.word_counts(kind_term(kind) for kinds in _SEARCHED for kind in kinds)
    ids: list[str] = []
    for domain in view.scope.domains if query else ():
        for kinds in _SEARCHED:
            # Only shared notes are counted, and a viewer may have private rules.
            may_be_private = view.scope.viewer and _RULES[0] in kinds
            if may_be_private or any(counts.of(kind_term(kind), domain) for kind in kinds):
                where = view.limit_to_scope(Filter(domain, kinds))
                ids += view.matching(where, [query], _CANDIDATES)[0]
    return list(view.notes(ids).values())


def _applies_to(note: Note, path: str) -> bool:
    """A rule that names its files holds only there. No note speaks against its own file."""
    paths = note.strings("paths") if note.kind in (*_RULES, "pull_request") else []
    return note.path != path and (
        not paths or any(path == own or path.startswith(f"{own.rstrip('/')}/") for own in paths)
    )


def _verdict(note: Note, change: ChangedCode) -> tuple[Effect, str, str] | None:
    """Return what the change does against a note, to which thing, and the text to quote."""
    if note.status == "rejected":
        return ("adopts", note.title, note.content) if _is_proposal(note, change) else None
    if note.kind == "pull_request" or not note.current or note.status == "proposed":
        return None
    for effect, thing, passage in _statements(note.kind, note.title, note.content):
        lines, names = (
            (change.added, change.new) if effect == "adopts" else (change.removed, change.gone)
        )
        if _is_in(thing, lines, names):
            return effect, thing.text, passage
    chosen = set(terms(f"{note.title} {_outcome(note.content)[:300]}"))
    for alternative in note.strings("alternatives"):
        for thing in wording.things_opening(alternative):
            is_other = thing.is_name and chosen.isdisjoint(terms(thing.text))
            if is_other and _is_in(thing, change.added, change.new):
                named = set(terms(thing.text)) <= set(terms(note.content))
                return "adopts", thing.text, note.content if named else ""
    return None


@lru_cache(maxsize=512)
def _statements(kind: str, title: str, content: str) -> tuple[tuple[Effect, Thing, str], ...]:
    # A decision's context tells of what was done before, in the words that would rule it out.
    text = _outcome(content) if kind == "decision" else content
    found: list[tuple[Effect, Thing, str]] = []
    for paragraph in [*re.split(r"\n\s*\n", text[:_READ_CHARACTERS]), title]:
        passage = text if paragraph == title else paragraph
        for sentence in sentences(paragraph):
            found += [(effect, thing, passage) for effect, thing in _said(kind, sentence)]
    return tuple(found)


def _said(kind: str, sentence: str) -> Iterator[tuple[Effect, Thing]]:
    if kind == "incident":
        # A name alone is only where the fault was. With its value, it is the fault.
        blamed = (t for t in wording.blamed_in(sentence) if re.search(r"^--|[=:] ?\w", t.text))
        forbidden = (t for t in wording.ruled_out_in(sentence) if t.is_code)
        yield from (("adopts", thing) for thing in (*blamed, *forbidden))
    else:
        yield from (("adopts", thing) for thing in wording.ruled_out_in(sentence))
    yield from (("removes", thing) for thing in wording.insisted_on_in(sentence))


def _outcome(content: str) -> str:
    return text_after_heading(content, _OUTCOME) or content


def _is_in(thing: Thing, lines: Sequence[str], names: Sequence[str]) -> bool:
    """Return whether one line has all of a thing, and the file gains or loses one of its words."""
    if thing.is_code:
        words = _words(thing.text)
        is_changed = not set(words.split()).isdisjoint(name.lower() for name in names)
        return is_changed and any(words in _words(line) for line in lines)
    stems = set(terms(thing.text))
    # An ordinary word must be a whole name: a rule against `print` is not about `print_report`.
    changed = {stem for name in names if thing.is_name or name.isalpha() for stem in terms(name)}
    return bool(stems & changed) and any(stems <= set(terms(line)) for line in lines)


def _is_proposal(note: Note, change: ChangedCode) -> bool:
    title = re.sub(r"^\W*(?:ADR\W*)?\d+\W*|^[\w/()-]+: ", "", note.title, flags=re.I)
    own = set(terms(title)) - _PROPOSING
    names = [
        *wording.code_in(title),
        *(Thing(w, False) for w in title.split()[1:] if w[0].isupper()),
    ]
    if not any(_is_in(thing, change.added, change.new) for thing in names):
        return False
    shared = own.intersection(terms(" ".join([change.path, *change.added])))
    return note.kind == "decision" or len(shared) >= _OF_TITLE * len(own)


def _closing_comment(view: View, request: Note) -> Note | None:
    keys = [attribute_key("thread", thread) for thread in request.strings("thread")]
    ids = [id for found in view.lookup(keys, _LAST_COMMENTS).values() for id in found]
    comments = [n for n in view.notes(ids).values() if n.id != request.id and n.current]
    best = max(comments, key=lambda comment: reason_strength(comment.content), default=None)
    return best if best and reason_strength(best.content) else None


def _words(text: str) -> str:
    return f" {' '.join(re.findall(r'[A-Za-z0-9_]+', text.lower()))} "
