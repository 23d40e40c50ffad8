"""People, teams and services. Each is a note, and a mention of one is a link to it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import lru_cache

from fourfold.errors import InputError, NotFoundError
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.captures import Subject, SubjectType
from fourfold.model.drafts import Draft
from fourfold.model.identity import digest
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import ASIDE_KINDS, DOMAIN_NAMES, LinkType
from fourfold.schema import link_reasons
from fourfold.schema.keys import aside_key, attribute_key
from fourfold.stores.interface import ALL, Filter
from fourfold.text.words import composed, terms

#: Older notes of each domain that are looked through for a new name.
_OLDER = 2_000
_READ_CHARACTERS = 50_000
#: Names seldom change, so a process needs one for each project that it is writing to.
_PATTERNS = 16


def draft(subject: Subject, *, merged_into: str | None = None) -> Draft:
    """Its id comes from its name alone, so two clones that meet the same person agree."""
    given = {"type": subject.type, "aliases": list(subject.aliases), "merged_into": merged_into}
    return Draft.model_validate(
        {
            "domain": "requirements",
            "kind": "subject",
            "ref": f"subject-{digest(normalised_name(subject.name))}",
            "title": subject.name,
            "content": subject.name,
            "status": "superseded" if merged_into else "active",
            "attributes": {name: value for name, value in given.items() if value},
        }
    )


def described(note: Note) -> Subject:
    kinds: dict[object, SubjectType] = {"person": "person", "team": "team", "service": "service"}
    type = kinds.get(next(iter(note.strings("type")), None))
    return Subject(id=note.id, name=note.title, type=type, aliases=tuple(note.strings("aliases")))


class SubjectDirectory:
    """The subjects in scope, by each of their names."""

    def __init__(self, view: View) -> None:
        key = aside_key("subject")
        self.all = view.notes(view.lookup([key], ALL).get(key, []))
        self.current = {id: note for id, note in self.all.items() if note.current}
        self._bearers: dict[str, dict[str, Note]] = defaultdict(dict)
        names = []
        for note in self.current.values():
            for name in (note.title, *note.strings("aliases")):
                self._bearers[normalised_name(name)][note.id] = note
                names.append(composed(name))
        self._names = frozenset(names)

    def answering(self, name: str) -> list[Note]:
        """To a name, an alias, an id or its first digits. A merged subject's id lives on."""
        if bearers := self._bearers.get(normalised_name(name)):
            return list(bearers.values())
        found = [n for id, n in self.all.items() if len(name) >= 6 and id.startswith(name)]
        for _ in self.all:
            if not (into := [id for note in found for id in note.strings("merged_into")]):
                break
            found = [self.all[id] for id in into if id in self.all]
        return [note for note in found if note.current]

    def one(self, name: str) -> Note:
        found = self.answering(name)
        if own := [note for note in found if normalised_name(note.title) == normalised_name(name)]:
            return own[0]
        if not found:
            raise NotFoundError(f"no subject is called {name!r:.100}: see `fourfold subject list`")
        if len(found) > 1:
            options = "; ".join(f"{note.id} {note.title}" for note in found[:5])
            raise InputError(f"{name!r:.100} fits {len(found)} subjects, so give one: {options}")
        return found[0]

    def mentioned(self, note: Note) -> dict[str, list[Note]]:
        """Each name that the note uses, with the subjects that answer to it."""
        names = [n for a in ("subjects", "service", "stakeholder") for n in note.strings(a)]
        # Code names a service in every path and a person in every review, so it is not read.
        if self._names and not KINDS[note.kind].is_code:
            names += _any_of(self._names).findall(composed(note.text[:_READ_CHARACTERS]))
        return {name: found for name in dict.fromkeys(names) if (found := self.answering(name))}


def link_mentions(space: UnitOfWork, ids: Collection[str], *, renamed: bool = False) -> None:
    """Bring these notes' links to subjects up to date.

    With `renamed`, a subject among them is new or has other names, so older notes are read too.
    """
    view = space.view
    directory = SubjectDirectory(view)
    if not directory.all:
        return
    notes = view.notes(ids)
    for subject in [note for note in notes.values() if renamed and note.kind == "subject"]:
        notes |= view.notes(_may_mention(space, subject))
    space.load_links(id for id, note in notes.items() if note.kind != "subject")
    for note in (note for note in notes.values() if note.kind not in ASIDE_KINDS):
        stored = [link for link in space.links_at(note.id) if link.target in directory.all]
        ruled = [link for link in stored if link.origin != "reference"]
        for link in stored:
            if link.origin == "reference":
                space.drop_link(link)
        for link in _mentions(note, directory, ruled):
            space.put_link(link)


def _mentions(note: Note, directory: SubjectDirectory, ruled: list[Link]) -> Iterable[Link]:
    """A name that fits several stays unconfirmed, unless the note or a verdict says which."""
    mentioned = directory.mentioned(note)
    sure = {found[0].id for found in mentioned.values() if len(found) == 1}
    sure |= {link.target for link in ruled if link.state == "accepted"}
    links = {}
    for name, found in sorted(mentioned.items(), key=lambda item: -len(item[1])):
        said = f"the {note.kind.replace('_', ' ')} names “{name}”"
        for subject in found:
            ends: tuple[Note, Note, LinkType] = note, subject, "relates_to"
            if len(found) == 1:
                links[subject.id] = link_reasons.link(ends, said, "reference")
            elif sure.isdisjoint(other.id for other in found):
                doubt = f"{said}, which {len(found)} subjects answer to"
                links[subject.id] = link_reasons.link(
                    ends, doubt, "reference", 1 / len(found), "proposed"
                )
    return links.values()


def _may_mention(space: UnitOfWork, subject: Note) -> set[str]:
    view, names = space.view, [subject.title, *subject.strings("aliases")]
    keys = [attribute_key(attribute, n) for attribute in ("service", "subjects") for n in names]
    found = [*view.lookup(keys, _OLDER).values()]
    for domain in DOMAIN_NAMES:
        found += view.matching(Filter(domain), [*map(terms, names)], _OLDER)
    linked = {link.source for link in space.links_at(subject.id)}
    return linked | {id for ids in found for id in ids}


@lru_cache(maxsize=_PATTERNS)
def _any_of(names: frozenset[str]) -> re.Pattern[str]:
    """The longest name comes first."""
    spellings = set()
    for name in names:
        # "Will" and "Mark" are people only with their capital.
        exact = name.istitle() and " " not in name
        words = r"\s+".join(map(re.escape, name.split()))
        spellings.add((-len(name), f"(?:{words})" if exact else f"(?i:{words})"))
    either = "|".join(pattern for _, pattern in sorted(spellings))
    return re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")


def normalised_name(name: str) -> str:
    """The same for every case, spacing and Unicode form of a name."""
    return " ".join(composed(composed(name).casefold()).split())
