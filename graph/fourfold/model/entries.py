"""A note as it is stored, and how a version and its revisions are combined for reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from fourfold.model.kinds import KINDS
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import CONSOLIDATION, Note, NoteStage, Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName

_EVERY_FIELD = set(Note.model_fields)
#: Shown as a note's content for a date at which no version of its source is known.
UNKNOWN_TEXT = "Its text at that date is not known: only an earlier or a later version was read."
#: The attributes that no edit changes.
_PERMANENT_ATTRIBUTES = ("tracker", "thread")


class VersionMark(Record):
    """The number, time and fingerprint of one version of a note."""

    version: int
    changed: Moment
    fingerprint: str


class Entry(Record):
    """A stored note: its latest version, its revisions and a list of its versions.

    The text of older versions is fetched only for `as_of` and for a note's history.
    """

    id: str
    domain: DomainName
    kind: str
    owner: str | None
    """The author of a private note."""
    since: Moment
    editions: tuple[VersionMark, ...]
    """Oldest first, by the source's time."""
    latest: Version
    revisions: tuple[Revision, ...] = ()
    life: Lifecycle | None = None
    """None until the note is first used, staged, pinned or suppressed."""

    @classmethod
    def begun(
        cls, id: str, domain: DomainName, kind: str, owner: str | None, first: Version
    ) -> Self:
        """Create the entry of a new note. Its `editions` are empty until the caller adds the
        first."""
        return cls(
            id=id, domain=domain, kind=kind, owner=owner, since=first.at, editions=(), latest=first
        )

    @property
    def pinned(self) -> bool:
        if self.life and self.life.pinned:
            return self.life.pinned.on
        return self.latest.attributes.get("pinned") is True

    def version_at(self, as_of: datetime | None) -> int:
        """Return the number of the version in effect at a time.

        Before the first version it returns that one. `version_known_at` may withhold its text.
        """
        earlier = [e for e in self.editions if as_of is None or e.changed <= as_of]
        return (earlier[-1] if earlier else self.editions[0]).version

    def had_fingerprint(self, fingerprint: str, when: datetime) -> bool:
        """Return whether the note already had this fingerprint at that time."""
        earlier = [e for e in self.editions if e.changed < when][-1:] or self.editions[:1]
        same_time = [e for e in self.editions if e.changed == when]
        return any(e.fingerprint == fingerprint for e in same_time or earlier)


@dataclass(frozen=True, slots=True)
class Passage:
    """A searchable piece of a version or of a revision."""

    note: str
    id: str
    """Unique within the note. It is a hash of the text, so its vector survives edits to other
    passages."""
    position: int
    """Its position in the content. It is -1 for text about the note, which is never embedded."""
    text: str
    terms: str
    """Stems, separated by single spaces."""
    since: datetime
    until: datetime | None = None
    vector: bytes | None = None
    """Little-endian float32, of unit length."""


def version_known_at(entry: Entry, version: Version, as_of: datetime) -> Version:
    """Return a version as it is known to have been at a time.

    A file or a ticket may have said something else before it was read. Its text is then replaced by
    `UNKNOWN_TEXT`.
    """
    editable = (
        version.path or version.attributes.get("tracker") or KINDS[entry.kind].is_edited_in_place
    )
    later = as_of < version.changed and editable and not version.original
    if not (later or version.content == UNKNOWN_TEXT):
        return version
    path = next(iter(version.strings("former_paths")), version.path) if later else version.path
    kept = {
        name: value for name, value in version.attributes.items() if name in _PERMANENT_ATTRIBUTES
    }
    return Version(
        **{name: getattr(version, name) for name in ("version", "recorded", "at", "ref", "repo")},
        changed=as_of,
        title=path or version.ref or entry.kind,
        content=UNKNOWN_TEXT,
        status="active",
        path=version.path,
        source=version.source,
        url=version.url,
        author=version.author,
        attributes=kept,
    )


def fold(entry: Entry, version: Version, as_of: datetime | None = None) -> Note:
    """Return the note that results from applying to a version the revisions in effect at a time."""
    fields = version.__dict__ | {"superseded_by": (), "caveats": ()}
    applied = _apply_revisions(fields, entry, version, as_of) if entry.revisions else []
    oldest = not entry.editions or entry.editions[0].version == version.version
    # A file's earlier versions are read after the one that was linked. They must not make the note,
    # and so its links, take effect later.
    oldest = oldest or (version.version == 1 and version.source == "file")
    fields.update(
        id=entry.id,
        domain=entry.domain,
        kind=entry.kind,
        since=version.at if oldest else max(version.at, version.changed),
        private=entry.owner is not None,
        stage=_stage(entry, applied, as_of),
    )
    # Build the note as pickle would. `model_construct` takes five times as long, and every read
    # folds many notes.
    note = Note.__new__(Note)
    note.__setstate__({"__dict__": fields, "__pydantic_fields_set__": _EVERY_FIELD})
    return note


def _apply_revisions(
    fields: dict[str, Any], entry: Entry, version: Version, as_of: datetime | None
) -> list[Revision]:
    """Alter a note's fields by the revisions in effect at a time, and return those."""
    revisions = sorted((r for r in entry.revisions if not r.undone), key=lambda r: (r.at, r.id))
    begun = [r for r in revisions if as_of is None or r.at <= as_of]
    applied = [r for r in begun if r.until is None or (as_of is not None and as_of < r.until)]
    if any(r.status == version.status for r in revisions[len(begun) :]):
        # The source was read after its status changed; the revision knows when that was.
        fields["status"] = KINDS[entry.kind].in_force_status
    for revision in applied:
        fields["keywords"] = _edit_words(
            fields["keywords"], revision.keywords, revision.lost_keywords
        )
        fields["tags"] = _edit_words(fields["tags"], revision.tags, revision.lost_tags)
        fields["attributes"] = revision.attributes | fields["attributes"]
        fields["status"] = revision.status or fields["status"]
    if version.status == "retired":
        fields["status"] = "retired"
    fields["context"] = "\n".join(filter(None, [version.context, *(r.context for r in applied)]))
    fields["superseded_by"] = tuple(
        [e for r in applied if r.status == "superseded" for e in r.evidence]
    )
    fields["caveats"] = tuple([r.context for r in applied if r.caveat])
    return applied


def _stage(entry: Entry, applied: list[Revision], as_of: datetime | None) -> NoteStage:
    life = entry.life
    if life and life.suppressed and life.suppressed.on:
        # This holds at every date, so that `as_of` cannot reveal a suppressed note.
        return "suppressed"
    if applied and any(
        revision.trigger == CONSOLIDATION and revision.status for revision in applied
    ):
        return "merged"
    if entry.pinned:
        return "pinned"
    return life.phase_at(entry.latest.recorded, as_of) if life else "active"


def _edit_words(
    words: Iterable[str], gained: Iterable[str], lost: tuple[str, ...]
) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys([*words, *gained]) if word not in lost)
