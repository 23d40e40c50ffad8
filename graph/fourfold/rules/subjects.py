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
from fourfold.schema import link_building
from fourfold.schema.keys import aside_key, attribute_key
from fourfold.stores.records import ALL, Filter
from fourfold.text.words import terms, to_nfc

#: The most older notes of each domain that are searched for a subject's new name.
_MOST_OLDER_NOTES = 2_000
_READ_CHARACTERS = 50_000
#: The number of cached name patterns. Names seldom change, so a process needs one per project.
_CACHED_PATTERNS = 16


def subject_draft(subject: Subject, *, merged_into: str | None = None) -> Draft:
    """Return the draft of a subject's note. Its id depends only on the name, so clones agree."""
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


def subject_from_note(note: Note) -> Subject:
    """Return the subject that a note of kind `subject` describes."""
    kinds: dict[object, SubjectType] = {"person": "person", "team": "team", "service": "service"}
    type = kinds.get(next(iter(note.strings("type")), None))
    return Subject(id=note.id, name=note.title, type=type, aliases=tuple(note.strings("aliases")))


class SubjectDirectory:
    """The subjects in scope, by each of their names."""

    def __init__(self, view: View) -> None:
        key = aside_key("subject")
        self.all = view.notes(view.lookup([key], ALL).get(key, []))
        self.current = {id: note for id, note in self.all.items() if note.current}
        self._by_name: dict[str, dict[str, Note]] = defaultdict(dict)
        names = []
        for note in self.current.values():
            for name in (note.title, *note.strings("aliases")):
                self._by_name[normalised_name(name)][note.id] = note
                names.append(to_nfc(name))
        self._names = frozenset(names)

    def subjects_named(self, name: str) -> list[Note]:
        """Return the subjects with this name, alias, id or id prefix.

        The id of a merged subject leads to the subject that it was merged into.
        """
        if subjects := self._by_name.get(normalised_name(name)):
            return list(subjects.values())
        found = [n for id, n in self.all.items() if len(name) >= 6 and id.startswith(name)]
        for _ in self.all:
            if not (into := [id for note in found for id in note.strings("merged_into")]):
                break
            found = [self.all[id] for id in into if id in self.all]
        return [note for note in found if note.current]

    def knows(self, subject: Subject) -> bool:
        """Whether a subject is here already. "auth team" is, if there is one called "auth"."""
        short = subject.name.rpartition(" ")[0] if subject.type in ("team", "service") else ""
        return bool(self.subjects_named(subject.name) or (short and self.subjects_named(short)))

    def one(self, name: str) -> Note:
        """Return the one subject that a name means.

        Raises:
            NotFoundError: No subject has the name.
            InputError: Several subjects have it.
        """
        found = self.subjects_named(name)
        if own := [note for note in found if normalised_name(note.title) == normalised_name(name)]:
            return own[0]
        if not found:
            raise NotFoundError(f"no subject is called {name!r:.100}: see `fourfold subject list`")
        if len(found) > 1:
            options = "; ".join(f"{note.id} {note.title}" for note in found[:5])
            raise InputError(f"{name!r:.100} fits {len(found)} subjects, so give one: {options}")
        return found[0]

    def mentioned(self, note: Note) -> dict[str, list[Note]]:
        """Return each name that a note uses, with the subjects that have that name."""
        names = [n for a in ("subjects", "service", "stakeholder") for n in note.strings(a)]
        # Code names a service in every path and a person in every review, so it is not read.
        if self._names and not KINDS[note.kind].is_code:
            names += _name_pattern(self._names).findall(to_nfc(note.text[:_READ_CHARACTERS]))
        return {
            name: found for name in dict.fromkeys(names) if (found := self.subjects_named(name))
        }


def link_mentions(work: UnitOfWork, ids: Collection[str], *, renamed: bool = False) -> None:
    """Bring these notes' links to subjects up to date.

    With `renamed`, a subject among them is new or has other names, so older notes are read too.
    """
    view = work.view
    directory = SubjectDirectory(view)
    if not directory.all:
        return
    notes = view.notes(ids)
    for subject in [note for note in notes.values() if renamed and note.kind == "subject"]:
        notes |= view.notes(_possible_mentions(work, subject))
    work.load_links(id for id, note in notes.items() if note.kind != "subject")
    for note in (note for note in notes.values() if note.kind not in ASIDE_KINDS):
        stored = [link for link in work.links_at(note.id) if link.target in directory.all]
        verdicts = [link for link in stored if link.origin != "reference"]
        for link in stored:
            if link.origin == "reference":
                work.drop_link(link)
        for link in _mention_links(note, directory, verdicts):
            work.put_link(link)


def _mention_links(note: Note, directory: SubjectDirectory, verdicts: list[Link]) -> Iterable[Link]:
    """Return a note's links to subjects.

    A name that fits several subjects gets proposed links, unless the note or a verdict says which
    is meant.
    """
    mentioned = directory.mentioned(note)
    sure = {found[0].id for found in mentioned.values() if len(found) == 1}
    sure |= {link.target for link in verdicts if link.state == "accepted"}
    links = {}
    for name, found in sorted(mentioned.items(), key=lambda item: -len(item[1])):
        said = f"the {note.kind.replace('_', ' ')} names “{name}”"
        for subject in found:
            ends: tuple[Note, Note, LinkType] = note, subject, "relates_to"
            if len(found) == 1:
                links[subject.id] = link_building.make_link(ends, said, "reference")
            elif sure.isdisjoint(other.id for other in found):
                doubt = f"{said}, which {len(found)} subjects answer to"
                links[subject.id] = link_building.make_link(
                    ends, doubt, "reference", 1 / len(found), "proposed"
                )
    return links.values()


def _possible_mentions(work: UnitOfWork, subject: Note) -> set[str]:
    """Return the ids of the notes that may mention a subject."""
    view, names = work.view, [subject.title, *subject.strings("aliases")]
    keys = [attribute_key(attribute, n) for attribute in ("service", "subjects") for n in names]
    found = [*view.lookup(keys, _MOST_OLDER_NOTES).values()]
    for domain in DOMAIN_NAMES:
        found += view.matching(Filter(domain), [*map(terms, names)], _MOST_OLDER_NOTES)
    linked = {link.source for link in work.links_at(subject.id)}
    return linked | {id for ids in found for id in ids}


@lru_cache(maxsize=_CACHED_PATTERNS)
def _name_pattern(names: frozenset[str]) -> re.Pattern[str]:
    """Return a pattern that matches any of the names, trying the longest first."""
    spellings = set()
    for name in names:
        # "Will" and "Mark" are people only with their capital.
        exact = name.istitle() and " " not in name
        words = r"\s+".join(map(re.escape, name.split()))
        spellings.add((-len(name), f"(?:{words})" if exact else f"(?i:{words})"))
    either = "|".join(pattern for _, pattern in sorted(spellings))
    return re.compile(rf"(?<![\w-])(?:{either})(?![\w-])")


def normalised_name(name: str) -> str:
    """Return a form of a name that is the same for every case, spacing and Unicode form."""
    return " ".join(to_nfc(to_nfc(name).casefold()).split())
