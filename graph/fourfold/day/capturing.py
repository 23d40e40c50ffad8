"""From a raw text and its split into atoms, to drafts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from fourfold.day.closing import CLOSING
from fourfold.domains import DOMAINS
from fourfold.errors import InputError, validating
from fourfold.model.captures import CAPTURE, Atom, Reach
from fourfold.model.drafts import Draft
from fourfold.model.records import Note
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.naming import resolve
from fourfold.stores.interface import Filter
from fourfold.text.words import terms
from fourfold.view import View

#: More than this is a document, which `ingest` reads.
MAX_ATOMS = 50
#: How a line of a pack names its note.
_RECALLED = re.compile(r"\[([0-9a-f]{16})\] \(\d{4}-\d\d-\d\d")
#: A shorter statement can stand in a longer note by chance, and mean something else there.
_TELLING_WORDS = 8
_CANDIDATES = 5


@dataclass(frozen=True, slots=True)
class Occasion:
    """What all the notes of one capture share."""

    scope: Reach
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


def atom_draft(view: View, atom: Atom, occasion: Occasion) -> Draft:
    corrected = resolve(view, atom.corrects, occasion.repo) if atom.corrects else None
    resolved = resolve(view, atom.resolves, occasion.repo) if atom.resolves else None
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
    return occasion.draft(
        attributes,
        domain=corrected.domain if corrected else atom.domain or _home(view, kind),
        kind="suggestion" if atom.suggested else kind,
        content=atom.content,
        title=atom.title,
        tags=atom.tags,
    )


def trace_draft(text: str, drafts: Sequence[Draft], occasion: Occasion) -> Draft:
    domains: list[JsonValue] = [*sorted({draft.domain for draft in drafts})]
    return occasion.draft({"domains": domains}, domain=domains[0], kind="trace", content=text)


def already_known(view: View, drafts: Sequence[Draft]) -> list[Note | None]:
    """For each draft, a note that it only repeats, as when an agent captures what it recalled."""
    queries = [list(dict.fromkeys(terms(draft.content[:2_000])))[:32] for draft in drafts]
    found = [view.matching(Filter(domain), queries, _CANDIDATES) for domain in view.scope.domains]
    view.notes(id for shelf in found for ids in shelf for id in ids)
    known = []
    for place, draft in enumerate(drafts):
        quoted = view.notes(_RECALLED.findall(draft.content)).values()
        alike = view.notes(id for shelf in found for id in shelf[place]).values()
        closes = draft.attributes.keys() & CLOSING
        repeated = [] if closes else [*quoted, *(n for n in alike if _repeats(draft, n))]
        known.append(next(iter(repeated), None))
    return known


def _repeats(draft: Draft, note: Note) -> bool:
    if not note.current or (note.private and not draft.private):
        return False
    if note.source == CAPTURE and note.attributes.get("scope") in ("task", "repository"):
        return False  # Said again elsewhere, it holds more widely.
    said, held = (" ".join(re.findall(r"\w+", t.casefold())) for t in (draft.content, note.text))
    return said == held or (len(said.split()) >= _TELLING_WORDS and f" {said} " in f" {held} ")


def _home(view: View, kind: str) -> DomainName:
    for domain in DOMAINS.values():
        if kind in domain.own_kinds:
            return domain.name
    return "code" if "code" in view.scope.domains else view.scope.domains[0]
