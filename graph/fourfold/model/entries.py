"""A note as it is stored, and how it is folded for reading."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from fourfold.model.kinds import KINDS
from fourfold.model.lifecycle import Lifecycle
from fourfold.model.records import CONSOLIDATION, Note, NoteStage, Record, Revision, Version
from fourfold.model.times import Moment
from fourfold.model.vocabulary import DomainName

_EVERY_FIELD = set(Note.model_fields)
#: The content of a note at a time from which no version of its source was read.
UNKNOWN_TEXT = "Its text at that date is not known: only an earlier or a later version was read."
#: The attributes that no edit changes.
_LASTING = ("tracker", "thread")


class VersionMark(Record):
    """The place of one version in a note's history."""

    version: int
    changed: Moment
    fingerprint: str


class Entry(Record):
    """All that most reads need. Older versions are fetched only for `as_of` and for history."""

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
        """With no edition yet: `intake.extended` gives it each, the first one too."""
        return cls(
            id=id, domain=domain, kind=kind, owner=owner, since=first.at, editions=(), latest=first
        )

    @property
    def pinned(self) -> bool:
        if self.life and self.life.pinned:
            return self.life.pinned.on
        return self.latest.attributes.get("pinned") is True

    def version_at(self, as_of: datetime | None) -> int:
        """Before the first version it is that one, which `as_known` may then withhold."""
        earlier = [e for e in self.editions if as_of is None or e.changed <= as_of]
        return (earlier[-1] if earlier else self.editions[0]).version

    def read_as(self, fingerprint: str, when: datetime) -> bool:
        """Whether the note already said this at that time."""
        earlier = [e for e in self.editions if e.changed < when][-1:] or self.editions[:1]
        same_time = [e for e in self.editions if e.changed == when]
        return any(e.fingerprint == fingerprint for e in same_time or earlier)


@dataclass(frozen=True, slots=True)
class Passage:
    """A searchable piece of a version or of a revision."""

    note: str
    id: str
    """Unique within the note. It hashes the text, so a vector outlives edits elsewhere."""
    position: int
    """Its order in the content; -1 for what is said about the note, which is never embedded."""
    text: str
    terms: str
    """Stems, separated by single spaces."""
    since: datetime
    until: datetime | None = None
    vector: bytes | None = None
    """Little-endian float32, of unit length."""


def as_known(entry: Entry, version: Version, as_of: datetime) -> Version:
    """Without its words, if it is from a file or a tracker and may have had others by then."""
    editable = (
        version.path or version.attributes.get("tracker") or KINDS[entry.kind].is_edited_in_place
    )
    later = as_of < version.changed and editable and not version.original
    if not (later or version.content == UNKNOWN_TEXT):
        return version
    path = next(iter(version.strings("former_paths")), version.path) if later else version.path
    kept = {name: value for name, value in version.attributes.items() if name in _LASTING}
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
    """Apply the revisions that had taken effect to a version."""
    standing = sorted((r for r in entry.revisions if not r.undone), key=lambda r: (r.at, r.id))
    begun = [r for r in standing if as_of is None or r.at <= as_of]
    applied = [r for r in begun if r.until is None or (as_of is not None and as_of < r.until)]
    fields = dict(version.__dict__)
    if any(r.status == version.status for r in standing[len(begun) :]):
        # The source was read after its status changed; the revision knows when that was.
        fields["status"] = KINDS[entry.kind].in_force_status
    for revision in applied:
        fields["keywords"] = _edit(fields["keywords"], revision.keywords, revision.lost_keywords)
        fields["tags"] = _edit(fields["tags"], revision.tags, revision.lost_tags)
        fields["attributes"] = revision.attributes | fields["attributes"]
        fields["status"] = revision.status or fields["status"]
    if version.status == "retired":
        fields["status"] = "retired"
    fields["context"] = "\n".join(filter(None, [version.context, *(r.context for r in applied)]))
    oldest = not entry.editions or entry.editions[0].version == version.version
    # A file's earlier versions come after the one that was linked, and do not postpone its links.
    oldest = oldest or (version.version == 1 and version.source == "file")
    fields.update(
        id=entry.id,
        domain=entry.domain,
        kind=entry.kind,
        since=version.at if oldest else max(version.at, version.changed),
        private=entry.owner is not None,
        superseded_by=tuple([e for r in applied if r.status == "superseded" for e in r.evidence]),
        caveats=tuple([r.context for r in applied if r.caveat]),
        stage=_stage(entry, applied, as_of),
    )
    # As pickle would. `model_construct` takes five times as long, and every read folds many notes.
    note = Note.__new__(Note)
    note.__setstate__({"__dict__": fields, "__pydantic_fields_set__": _EVERY_FIELD})
    return note


def _stage(entry: Entry, applied: list[Revision], as_of: datetime | None) -> NoteStage:
    life = entry.life
    if life and life.suppressed and life.suppressed.on:
        return "suppressed"  # At every date: `as_of` is no way around it.
    if any(revision.trigger == CONSOLIDATION and revision.status for revision in applied):
        return "merged"
    if entry.pinned:
        return "pinned"
    return life.phase_at(entry.latest.recorded, as_of) if life else "active"


def _edit(words: Iterable[str], gained: Iterable[str], lost: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(word for word in dict.fromkeys([*words, *gained]) if word not in lost)
