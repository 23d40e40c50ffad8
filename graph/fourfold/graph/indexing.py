"""Works out what the store needs in order to find a note: its passages, words and keys."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from fourfold.graph.view import EVERY_NOTE, kind_term
from fourfold.model.entries import Entry, Passage
from fourfold.model.identity import digest
from fourfold.model.records import Revision, Version
from fourfold.model.source_lines import has_lines
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.schema.domains import DOMAINS
from fourfold.schema.keys import keys_of
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, NoteWrite
from fourfold.text import sections
from fourfold.text.pieces import passages
from fourfold.text.quoting import prose_of
from fourfold.text.sections import Piece, has_prose
from fourfold.text.words import as_prose, terms

#: The position of a passage that describes a note (its title, tags or a revision), not its content.
DESCRIPTION_POSITION = -1
#: A commit with more files than this is not indexed by their names, or it would match everything.
_NAMED_PATHS = 8
#: A passage is indexed with this many of the innermost headings above it.
_HEADINGS = 2
#: The most characters that are indexed of a document that has only headings.
_TITLE_ONLY = 900


def write_versions(
    change: Change,
    before: Entry | None,
    after: Entry,
    versions: list[Version],
    known: Iterable[Passage],
) -> None:
    """Add a note with new versions to the change. `known` is every passage that it has had."""
    if after.kind in ASIDE_KINDS:
        change.notes.append(NoteWrite(after, keys_of(after), versions))
        return
    stored = {passage.id: passage for passage in known}
    current = dict(stored)
    order = [edition.version for edition in after.editions]
    if before and order[0] != before.editions[0].version:
        # An earlier version has arrived, so the old first one starts at its own date.
        _start_no_earlier_than(current, before.editions[0].changed)
    latest_terms: set[str] = set()
    for version in {v.version: v for v in [*versions, after.latest]}.values():
        index = order.index(version.version)
        since = version.changed if index else after.since
        until = after.editions[index + 1].changed if index + 1 < len(order) else None
        own = _passages(after, version, since, until)
        if until is None:
            latest_terms = _terms(own)
            _end_passages(current, {p.id for p in own} | {r.id for r in after.revisions}, since)
        for piece in own:
            current[piece.id] = _merge_periods(piece, current.get(piece.id))
    for revision in after.revisions:
        current[revision.id] = revision_passage(revision)
    changed = [p for p in current.values() if p != stored.get(p.id)]
    change.notes.append(NoteWrite(after, keys_of(after), versions, changed))
    if after.owner is None:
        old = _terms(_passages(before, before.latest, before.since, None)) if before else set()
        count_terms = set() if before else {EVERY_NOTE, kind_term(after.kind)}
        for sign, group in ((1, latest_terms - old | count_terms), (-1, old - latest_terms)):
            for term in group:
                key = after.domain, term
                change.word_counts[key] = change.word_counts.get(key, 0) + sign


def revision_passage(revision: Revision, *, withdrawn: bool = False) -> Passage:
    """Make the passage by which a revision's words are found.

    It needs no vector, since its evidence has vectors and is linked to the note.
    """
    text = " ".join([revision.context, *revision.keywords, *revision.tags])
    until = revision.at if withdrawn or revision.undone else revision.until
    return Passage(
        revision.note,
        revision.id,
        DESCRIPTION_POSITION,
        text,
        " ".join(terms(text)),
        revision.at,
        until,
    )


def versions_of(
    store: Store, project: str, pieces: list[Passage]
) -> dict[tuple[str, str], Version]:
    """Return the version that each passage belongs to, by note and passage id."""
    entries = {
        id: found.entry for id, found in store.entries(project, {p.note for p in pieces}).items()
    }
    older = {
        (p.note, p.id): (p.note, entries[p.note].version_at(p.since)) for p in pieces if p.until
    }
    versions = store.versions(project, set(older.values())) if older else {}
    return {(p.note, p.id): entries[p.note].latest for p in pieces} | {
        key: versions[version] for key, version in older.items()
    }


def needs_vector(version: Version, passage: Passage) -> bool:
    """Return whether a passage is embedded. A file's bare code and settings are found by words."""
    if passage.position <= 0 or not has_lines(version):
        return passage.position >= 0
    return has_prose(passage.text)


def embedding_text(version: Version, passage: Passage) -> str:
    """Return the text to embed: the passage after its note's title, and a commit's file names."""
    title = version.title
    if " " not in title:
        title = " ".join(title.rsplit(".", 1)[0].split("/")[-3:])
    if has_lines(version):
        piece = _sections(version).get(passage.text)
        above = _headings(version, piece) if piece else []
        # Code costs many tokens, and the model makes little of it.
        said = prose_of(passage.text) if has_prose(passage.text) else passage.text
        return as_prose(". ".join([title, *above, said.strip()]))
    parts = (
        [passage.text]
        if passage.text.startswith(title.rstrip("…"))
        else [f"{title}.", passage.text]
    )
    paths = version.strings("paths")
    if passage.position == 0 and not version.path and 0 < len(paths) <= 3:
        parts += [" ".join(path.rsplit(".", 1)[0].split("/")[-2:]) for path in paths]
    return as_prose(" ".join(parts))


def _passages(
    entry: Entry, version: Version, since: datetime, until: datetime | None
) -> list[Passage]:
    paths = version.strings("paths")
    declared = DOMAINS[entry.domain].attributes.keys() - {"paths", "commits"}
    about = [
        version.title,
        version.ref or "",
        *("/".join(path.split("/")[-3:]) for path in (paths if len(paths) <= _NAMED_PATHS else [])),
        *version.tags,
        *version.keywords,
        "" if paths and version.context.startswith("Concerns ") else version.context,
        *(
            text
            for name in sorted(declared)
            for text in version.strings(name)
            if text not in version.content
        ),
    ]
    described = "\n".join(filter(None, about))
    summary = " ".join(dict.fromkeys(terms(described)))
    id = digest(version.title, described, True)
    found = [Passage(entry.id, id, DESCRIPTION_POSITION, described, summary, since, until)]
    for position, piece in enumerate(_pieces(version)):
        # A passage is found by the headings above it too. Its text has at most the innermost.
        above = [heading for heading in _headings(version, piece) if heading not in piece.text]
        stems = " ".join(terms(" ".join([*above, piece.text])))
        id = digest(version.title, piece.text, False, *above)
        found.append(Passage(entry.id, id, position, piece.text, stems, since, until))
    return found


def _pieces(version: Version) -> Sequence[Piece]:
    if has_lines(version):
        return list(_sections(version).values()) or [Piece(version.content[:_TITLE_ONLY], ())]
    return [Piece(text, ()) for text in dict.fromkeys(passages(version.content))]


def _sections(version: Version) -> Mapping[str, Piece]:
    is_changelog = version.attributes.get("genre") == "changelog"
    return sections.pieces(version.content, unrelated_items=is_changelog)


def _headings(version: Version, piece: Piece) -> list[str]:
    return [heading for heading in piece.headings[-_HEADINGS:] if heading != version.title]


def _terms(pieces: Iterable[Passage]) -> set[str]:
    return {term for piece in pieces for term in piece.terms.split()}


def _start_no_earlier_than(current: dict[str, Passage], since: datetime) -> None:
    for id, passage in current.items():
        current[id] = replace(passage, since=max(passage.since, since))


def _end_passages(current: dict[str, Passage], kept: set[str], until: datetime) -> None:
    for id, passage in current.items():
        if passage.until is None and id not in kept:
            current[id] = replace(passage, until=until)


def _merge_periods(new: Passage, old: Passage | None) -> Passage:
    """Merge a passage with its stored copy, so that it covers both periods and any gap between.

    Readers check a passage against the version, so covering the gap does no harm.
    """
    if old is None:
        return new
    until = max(new.until, old.until) if new.until and old.until else None
    position = old.position if new.until else new.position
    return replace(old, position=position, since=min(new.since, old.since), until=until)
