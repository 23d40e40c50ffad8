"""Adds to post-mortems what only the repository can tell.

That is which settings and code they concern, and which of their action items were carried out.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from fourfold import Citation, Draft, InputError
from fourfold.linking.named_changes import Role, closes, statements_in
from fourfold.memory import MemoryAPI
from fourfold.model.identity import digest
from fourfold.model.records import Link, Note
from fourfold.model.replies import Detail
from fourfold.model.vocabulary import LinkType
from fourfold.schema.domains.infrastructure import SETTINGS, is_distinctive
from fourfold.schema.domains.requirements import ACTION_ITEM
from fourfold.text.mentions import names_in
from fourfold_services.git.commands import stream_output
from fourfold_services.ingest import parts
from fourfold_services.ingest.bookmarks import Bookmarks, FileMark
from fourfold_services.ingest.targets import Target
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.links import MAX_QUOTE
from fourfold_services.sources.files import decode
from fourfold_services.sources.git import changed_settings as settings

#: A change to more files or settings than this is not about any one of them.
_FOCUSED_PATHS, _FOCUSED_SETTINGS = 6, 8
#: A setting that more files have is a common word of its format, such as `apiVersion`.
_MOST_FILES = 4
_NAME = re.compile(r"`([A-Za-z_][\w.-]*\w)(?: ?[:=][^`]*)?`|(?<![\w./`-])([A-Za-z_][\w.]*\w)")
#: Only the citations that are added here have these types, so the next run can replace them.
_TYPES: dict[Role, LinkType] = {"cause": "caused_by", "fix": "affects"}
#: How the reasons of the links that rest on a name begin.
_NAMING_REASONS = ("the incident ", "the requirement says", "both cite")


@dataclass(frozen=True)
class _Concern:
    path: str
    """Empty if no file has the setting any longer."""
    setting: str
    """Empty if the file as a whole is meant."""
    role: Role
    quote: str


def complete_postmortems(memory: MemoryAPI, target: Target, head: str) -> int:
    """Write the new versions, once the notes are linked. Returns how many there are."""
    files = Bookmarks(memory, target.repo).files()
    reports = {f: m for f, m in files.items() if m.stamp and "incident" in m.notes.values()}
    key = f"ingest|postmortems|{target.repo}|"
    stamp = f'{{"stamp":"{digest(head, [m.stamp for m in files.values()])}"}}'
    if not reports or memory.bookmarks(key).get(key) == stamp:
        return 0
    repository, drafts = _Repository(memory, target, files), list[Draft]()
    for first_path, mark in reports.items():
        for note in parts.existing_notes(
            memory, [id for id in mark.notes if id not in mark.copies]
        ):
            changes = repository.additions(note)
            if any(getattr(note, name) != value for name, value in changes.items()):
                kept = {"part": mark.parts.get(note.id), "original": note.original}
                drafts.append(parts.redraft(note, first_path, note.changed, **kept, **changes))
    changed = memory.record(drafts).changed if drafts else 0
    memory.set_bookmarks({key: stamp})
    return changed


class _Repository:
    def __init__(self, memory: MemoryAPI, target: Target, files: Mapping[str, FileMark]) -> None:
        self._memory, self._target = memory, target
        self._files = [mark for mark in files.values() if mark.stamp]
        self._today = {old: m for m in self._files for old in (*m.former_paths, m.path)}

    def additions(self, note: Detail) -> dict[str, object]:
        """Return the fields that an incident or an action item should have."""
        if note.kind != "incident":
            done = ACTION_ITEM in note.attributes and self._is_carried_out(note)
            return {"attributes": note.attributes | {ACTION_ITEM: "done"}} if done else {}
        concerns = [*self._named_settings(note), *self._changed_by_named_commits(note)]
        names = list(dict.fromkeys(concern.setting for concern in concerns if concern.setting))
        attributes = {name: value for name, value in note.attributes.items() if name != SETTINGS}
        own = [citation for citation in note.citations if citation.type not in _TYPES.values()]
        return {
            "attributes": attributes | ({SETTINGS: names} if names else {}),
            "citations": (*own, *_citations(concerns)),
        }

    def _commits(self, note: Detail) -> Iterator[tuple[Link, Detail]]:
        """Yield the commits that share a name with a note, or that it names."""
        links = {
            link.other(note.id): link
            for link in note.links
            if link.state == "accepted" and link.reason.startswith(_NAMING_REASONS)
        }
        for other in parts.existing_notes(self._memory, sorted(links)):
            if other.kind == "commit" and other.repo == note.repo and not other.strings("branch"):
                yield links[other.id], other

    def _is_carried_out(self, item: Detail) -> bool:
        """Return whether a change that an item names is merged, or a commit closes its issue."""
        numbers = [name.value for name, _ in names_in(item.content) if name.family == "number"]
        return any(
            commit.current
            and (
                link.reason.startswith("the requirement says")
                or any(closes(commit.content, number) for number in numbers)
            )
            for link, commit in self._commits(item)
        )

    def _named_settings(self, incident: Note) -> Iterator[_Concern]:
        for statement in statements_in(incident.content):
            for match in _NAME.finditer(statement.text):
                name = match[1] or match[2]
                if not (match[1] or is_distinctive(name)):
                    continue
                found, role = self._index.find(name), statement.role_at(match.start())
                most = _MOST_FILES if is_distinctive(name) else 1
                if role != "other" and len(found) <= most:
                    for path, spelling in found.items():
                        yield _Concern(path, spelling, role, statement.quote)

    def _changed_by_named_commits(self, incident: Detail) -> Iterator[_Concern]:
        for link, commit in self._commits(incident):
            paths = commit.strings("paths")
            if link.reason.startswith("the incident ") and len(paths) <= _FOCUSED_PATHS:
                role: Role = "cause" if link.type == "caused_by" else "fix"
                for path in paths:
                    for today, name in self._changed_in(commit.ref or "", path):
                        yield _Concern(today, name, role, f"changed by {commit.name}")

    def _changed_in(self, sha: str, path: str) -> Iterator[tuple[str, str]]:
        """Yield today's path and name of each setting that a commit changed in a file."""
        mark = self._today.get(path)
        is_settings = settings.is_configuration(path)
        if not (before := is_settings and self._text_at(f"{sha}^", path)):
            # Code, and a file that the commit added, are concerned as a whole.
            if mark and not {"module", "config"}.isdisjoint(mark.notes.values()):
                yield mark.path, ""
            return
        changed = settings.changed_settings(path, before, self._text_at(sha, path))
        for keys in changed if len(changed) <= _FOCUSED_SETTINGS else ():
            found = self._index.find_today(keys, mark.path if mark else None)
            yield from found.items() if len(found) <= _MOST_FILES else ()
            yield "", settings.short_name(keys)

    def _text_at(self, revision: str, path: str) -> str:
        with suppress(InputError):
            output = stream_output(self._target.root, "cat-file", "blob", f"{revision}:{path}")
            return decode(b"".join(output))
        return ""

    @cached_property
    def _index(self) -> settings.SettingIndex:
        return settings.SettingIndex(self._configuration())

    def _configuration(self) -> Iterator[tuple[str, str]]:
        for mark in self._files:
            if "config" in mark.notes.values():
                with suppress(OSError, InputError):
                    yield mark.path, decode((self._target.root / mark.path).read_bytes())


def _citations(concerns: list[_Concern]) -> Iterator[Citation]:
    """Yield one citation for each file. A cause counts before a fix."""
    for path in dict.fromkeys(concern.path for concern in concerns if concern.path):
        own = sorted((c for c in concerns if c.path == path), key=lambda c: c.role != "cause")
        pieces = []
        for said in (quotes := dict.fromkeys(concern.quote for concern in own)):
            names = ", ".join(
                dict.fromkeys(c.setting for c in own if c.quote == said and c.setting)
            )
            # A link's reason is short, so of several commits only the shas are given.
            short = said.partition(' "')[0] if len(quotes) > 1 else said
            pieces.append(f"{names}: {short}" if names else short)
        quote = "; ".join(pieces)
        yield Citation(target=path, type=_TYPES[own[0].role], quote=clip(quote, MAX_QUOTE))
