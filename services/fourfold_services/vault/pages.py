"""Renders a note as a page of an Obsidian vault, and parses such a page."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

import yaml

from fourfold.model.records import Link, Note
from fourfold.model.replies import Detail
from fourfold_services.format.markup import escape_markdown
from fourfold_services.format.wording import relation, short_id

MARKER = "<!-- fourfold:generated -->"
#: Leaves room for the id and the folders under the 260 characters of a path on Windows.
_NAME_BYTES = 100
#: Characters that some file system refuses, or that would end a wikilink.
_UNSAFE = re.compile(r'[<>:"/\\|?*#^\[\]%`$]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\w|lpt\w) *\.", re.IGNORECASE)
_SEAL = re.compile(r"^<!-- fourfold:seal ([0-9a-f]{16}) ([0-9a-f]{16}) -->$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class VaultPage:
    id: str
    head: str
    """The front matter and the content."""
    tail: str
    checksum: str
    """The checksum of `head` when it was written, which reveals a person's later edit."""

    @classmethod
    def of(cls, note: Detail, stems: Mapping[str, str]) -> Self:
        """Render a note.

        `stems` has the file stem of each page by short id, and only those notes are linked to.
        """
        head = f"---\n{_front_matter(note)}---\n\n{note.content.strip()}".replace("\r\n", "\n")
        sections = {
            "Context": note.context.splitlines(),
            "Open findings": [
                finding.sentence
                for finding in note.findings
                if finding.state == "open"
                and all(short_id(id) in stems for id in (finding.note, *finding.against))
            ],
        }
        rows = {heading: list(map(escape_markdown, text)) for heading, text in sections.items()}
        rows |= {"Links": sorted(_links(note, note.links, stems)), "History": _history(note, stems)}
        tail = "".join(
            f"\n## {heading}\n\n" + "".join(f"- {row}\n" for row in own)
            for heading, own in rows.items()
            if own
        )
        return cls(note.id, head, tail, _digest(head))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """Parse a page. Returns None for a file that Fourfold did not write."""
        head, marker, rest = text.replace("\r\n", "\n").rpartition(f"\n{MARKER}\n")
        if not (marker and (seal := _SEAL.search(rest))):
            return None
        return cls(seal[1], head.rstrip(), rest[: seal.start()].removesuffix("\n"), seal[2])

    @property
    def edited(self) -> bool:
        return self.checksum != _digest(self.head)

    @property
    def text(self) -> str:
        seal = f"<!-- fourfold:seal {self.id} {self.checksum} -->"
        return f"{self.head}\n\n{MARKER}\n{self.tail}\n{seal}\n"


def stem(note: Note) -> str:
    """Return a note's file name without its suffix.

    It ends in the id, which keeps similar titles apart even where a file system ignores case.
    """
    title = unicodedata.normalize("NFC", note.title)
    plain = _UNSAFE.sub(" ", "".join(c if c.isprintable() else " " for c in title))
    name = " ".join(plain.split()).encode()[:_NAME_BYTES].decode(errors="ignore").strip(" .")
    return f"{'_' * bool(_DEVICE.match(name))}{name or note.kind} {short_id(note.id)}"


def _front_matter(note: Note) -> str:
    fields = {
        "fourfold_id": note.id,
        "domain": note.domain,
        "kind": note.kind,
        "title": note.title,
        "status": note.status,
        "at": note.at.isoformat(),
        "ref": note.ref,
        "tags": ["-".join(tag.split()) for tag in note.tags],
    }
    optional = {"repo": note.repo, "path": note.path, "url": note.url}
    fields |= {name: value for name, value in optional.items() if value}
    return yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=10**6)


def _links(note: Note, links: Iterable[Link], stems: Mapping[str, str]) -> Iterable[str]:
    for link in links:
        if link.state == "accepted" and (other := stems.get(short_id(link.other(note.id)))):
            yield f"{relation(link, note.id)}: [[{other}]] ({escape_markdown(link.reason)})"


def _history(note: Detail, stems: Mapping[str, str]) -> list[str]:
    events = [
        (version.changed, f"{'edited' if index else 'written'}, as {version.status}")
        for index, version in enumerate([*note.history, note])
    ]
    for revision in (revision for revision in note.revisions if not revision.undone):
        evidence = [f"[[{stems[id]}]]" for id in map(short_id, revision.evidence) if id in stems]
        text = escape_markdown(revision.trigger) + (
            f", now {revision.status}" if revision.status else ""
        )
        events.append((revision.at, " ".join([f"revised ({text})", *evidence])))
    return [f"{at:%Y-%m-%d}: {text}" for at, text in sorted(events, key=lambda event: event[0])]


def _digest(head: str) -> str:
    return hashlib.sha256(head.encode()).hexdigest()[:16]
