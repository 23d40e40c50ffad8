"""Turns a captured text, already split into atoms, into drafts, and finds those already known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from pydantic import JsonValue

from fourfold.errors import InputError, validating
from fourfold.graph.note_names import find_notes, resolve
from fourfold.graph.view import View
from fourfold.model.applicability import places_of, topics_of
from fourfold.model.captures import CAPTURE, Atom, CaptureScope
from fourfold.model.drafts import Draft
from fourfold.model.records import Note
from fourfold.model.vocabulary import DomainName
from fourfold.rules.closing import CLOSING_ATTRIBUTES
from fourfold.schema.domains import DOMAINS
from fourfold.stores.records import Filter
from fourfold.text.pieces import strip_markdown_links
from fourfold.text.statements import parse_statement, repeats
from fourfold.text.words import terms, to_nfc

#: A text with more atoms than this is a document, and should be read with `ingest`.
MAX_ATOMS = 50
#: The start of a line in a context pack. An agent may capture such lines again.
_PACK_LINE = re.compile(
    r"(?:- )?(?:\w+ )?\[?((?<=\[)[0-9a-f]{16}(?=\])|(?<=commit )[0-9a-f]{7,40})\]?"
    r"(?: \([^()\n]*\)|:) "
)
#: A shorter statement can match the opening of a longer note by chance, and mean something else.
_MIN_OPENING_WORDS = 8
_OPENING_SENTENCES = 5
_WORD = re.compile(r"[^\W_]+")
_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-Z])|\n\s*\n")
_CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class CaptureContext:
    """The fields that all the notes of one capture share."""

    scope: CaptureScope
    thread: str | None
    by: Literal["agent", "person"]
    author: str | None
    repo: str | None
    commit: str | None
    private: bool
    llm: bool

    def draft(self, attributes: dict[str, JsonValue], **fields: object) -> Draft:
        shared: dict[str, JsonValue] = {
            "scope": self.scope,
            "by": self.by,
            "thread": self.thread if self.scope == "task" else None,
            "commit": self.commit,
        }
        kept = {name: value for name, value in (attributes | shared).items() if value}
        origin = {"author": self.author, "repo": self.repo, "private": self.private}
        with validating():
            return Draft.model_validate(
                fields | origin | {"source": CAPTURE, "attributes": kept | self._no_llm()}
            )

    def _no_llm(self) -> dict[str, JsonValue]:
        return {} if self.llm else {"llm": False}


def atom_draft(view: View, atom: Atom, context: CaptureContext) -> Draft:
    corrected = resolve(view, atom.corrects, context.repo) if atom.corrects else None
    resolved = resolve(view, atom.resolves, context.repo) if atom.resolves else None
    if resolved and resolved.kind != "blocker":
        raise InputError(f"resolves: {resolved.name} is a {resolved.kind}, not a blocker")
    kind = (atom.kind or ("correction" if corrected else "fact")).lower()
    if kind not in {known for domain in DOMAINS.values() for known in domain.kinds}:
        known = dict.fromkeys(k for domain in DOMAINS.values() for k in domain.kinds)
        raise InputError(f"kind: {kind!r:.60} is not one of {', '.join(known)}")
    attributes: dict[str, JsonValue] = {
        "paths": list(atom.paths),
        "subjects": list(atom.subjects),
        "corrects": corrected.id if corrected else None,
        "resolves": resolved.id if resolved else None,
        "pinned": atom.pinned,
        "strength": atom.strength,
        "suggests": kind if atom.suggested else None,
    }
    return context.draft(
        attributes,
        domain=corrected.domain if corrected else atom.domain or _default_domain(view, kind),
        kind="suggestion" if atom.suggested else kind,
        content=atom.content,
        title=atom.title,
        tags=atom.tags,
    )


def trace_draft(text: str, drafts: Sequence[Draft], context: CaptureContext) -> Draft:
    domains: list[JsonValue] = [*sorted({draft.domain for draft in drafts})]
    return context.draft({"domains": domains}, domain=domains[0], kind="trace", content=text)


def find_repeated_notes(view: View, drafts: Sequence[Draft]) -> list[list[Note]]:
    """For each draft, return the current notes that already say everything that it says."""
    queries = [list(dict.fromkeys(terms(draft.content[:2_000])))[:32] for draft in drafts]
    found = [view.matching(Filter(domain), queries, _CANDIDATES) for domain in view.scope.domains]
    view.notes(id for per_draft in found for ids in per_draft for id in ids)
    known = []
    for index, draft in enumerate(drafts):
        alike = view.notes(id for per_draft in found for id in per_draft[index]).values()
        repeated = [*_quoted_notes(view, draft.content), *(n for n in alike if _repeats(draft, n))]
        known.append([] if draft.attributes.keys() & CLOSING_ATTRIBUTES else repeated)
    return known


def with_wording_of(draft: Draft, note: Note) -> list[Draft]:
    """Reword a draft as an earlier capture of the same statement, so that it gets that note's id.

    The id depends on whether a title was given, so both variants are returned. The list is empty if
    the note is not such a capture.
    """
    same = draft.kind == note.kind and draft.private == note.private and note.source == CAPTURE
    if not (same and repeats(parse_statement(note.content), parse_statement(draft.content))):
        return []
    words = {"content": note.content, "domain": note.domain}
    return [draft.model_copy(update=words | {"title": title}) for title in (None, note.title)]


def adds_nothing(draft: Draft, note: Note) -> bool:
    """Whether the note already applies everywhere that the draft would, and for as long."""
    if _PACK_LINE.match(draft.content.strip()):
        return True
    said = note.but(source=CAPTURE, repo=draft.repo, attributes=draft.attributes)
    (place,), held, known = places_of(said), places_of(note), topics_of(note)
    same_thread = note.attributes.get("scope") != "task" or (
        note.strings("thread") == said.strings("thread")
    )
    kind = next(iter(said.strings("suggests")), draft.kind)
    return (
        kind in (note.kind, "fact")
        and same_thread
        and any(own.includes(place) and set(place.paths) <= set(own.paths) for own in held)
        and all(values <= known.get(name, set()) for name, values in topics_of(said).items())
        and (note.stage == "pinned" or not draft.attributes.get("pinned"))
    )


def _quoted_notes(view: View, text: str) -> list[Note]:
    """If the text is only lines copied from a context pack, return the notes that they quote."""
    before, *parts = _PACK_LINE.split(to_nfc(text))
    if before.strip() or not parts:
        return []
    notes = {name: note for name in parts[::2] for note in find_notes(view, name, None)[:1]}
    for id, said in zip(parts[::2], parts[1::2], strict=True):
        if id not in notes:
            return []
        note = notes[id]
        held = " ".join(
            to_nfc(f"{note.title} {note.content} {strip_markdown_links(note.content)}").split()
        )
        rows = said.strip().removeprefix(f"{note.title}: ").splitlines()
        pieces = (piece.strip() for row in rows for piece in row.split("…"))
        # A file's passage is quoted without its markup, so only its words can be compared.
        if note.path and set(_WORD.findall(said)) <= set(_WORD.findall(f"{note.path} {held}")):
            continue
        if not all(piece in held or piece in " ".join(note.context.split()) for piece in pieces):
            return []
    return list(notes.values())


def _repeats(draft: Draft, note: Note) -> bool:
    """Whether the draft repeats the whole note or its opening sentences.

    A later sentence does not count, because its meaning may depend on those before it.
    """
    if not note.current or (note.private and not draft.private):
        return False
    if draft.title not in (None, note.title) or note.text != note.content:
        return False
    said = parse_statement(draft.content)
    openings = [note.content]
    if len(said.words) >= _MIN_OPENING_WORDS:
        ends = (end.start() for end in _SENTENCE_END.finditer(note.content))
        openings += [note.content[:end] for end in islice(ends, _OPENING_SENTENCES)]
    return any(repeats(parse_statement(opening), said) for opening in openings)


def _default_domain(view: View, kind: str) -> DomainName:
    for domain in DOMAINS.values():
        if kind in domain.own_kinds:
            return domain.name
    return "code" if "code" in view.scope.domains else view.scope.domains[0]
