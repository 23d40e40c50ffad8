"""Naming the people, teams and services that notes are about."""

from collections.abc import Sequence

from pydantic import ValidationError

from fourfold.errors import InputError, explain
from fourfold.graph.note_names import resolve
from fourfold.memory.context import MemoryContext
from fourfold.model.captures import Subject, SubjectType
from fourfold.model.records import Link
from fourfold.rules import subjects
from fourfold.rules.subjects import SubjectDirectory, normalised_name
from fourfold.stores.interface import Change
from fourfold.text.words import composed
from fourfold.writing.verdicts import Verdicts


class Subjects(MemoryContext):
    def subjects(self) -> list[Subject]:
        found = map(subjects.described, SubjectDirectory(self._view()).current.values())
        return sorted(found, key=lambda subject: subject.name.casefold())

    def subject(self, name: str) -> Subject:
        """The one that answers to a name, an alias or an id."""
        return subjects.described(SubjectDirectory(self._view()).one(name))

    def mentions(self) -> list[Link]:
        """The unconfirmed ones, newest first. `link` settles them."""
        view = self._view()
        known = SubjectDirectory(view).current
        found = [k for k in view.links(known) if k.state == "proposed" and k.target in known]
        return sorted(found, key=lambda link: link.since, reverse=True)

    def name_subject(
        self, name: str, type: SubjectType | None = None, aliases: Sequence[str] = ()
    ) -> Subject:
        """Make a subject, or give one more aliases. Older notes that name it are linked too."""
        self._must_see_all("naming a subject")
        same = [
            s for s in self.subjects() if normalised_name(name) in (normalised_name(s.name), s.id)
        ]
        old = same[0] if same else _new(name)
        (id,) = self._put(_with(old, aliases).but(type=type or old.type))
        return self.subject(id)

    def merge_subjects(self, name: str, into: str) -> Subject:
        """The first becomes an alias of the second, which its id then stands for."""
        self._must_see_all("merging subjects")
        self._must_write()
        old, kept = self.subject(name), self.subject(into)
        if old.id == kept.id:
            raise InputError(f"{name!r:.100} and {into!r:.100} are one subject already")
        # A verdict on the old one holds for both, including one on someone's private note.
        links = self._store.links(self._project, [old.id])
        ruled = [k for k in links if k.target == old.id and k.origin != "reference"]
        moved = [link.but(target=kept.id) for link in ruled if link.state == "accepted"]
        self._store.commit(self._project, Change(links=moved))
        self._put(_with(kept, [old.name, *old.aliases]), merged=old)
        return self.subject(kept.id)

    def split_subject(
        self, name: str, new: str, aliases: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> Subject:
        """Part a new subject from one. It takes these aliases and these notes with it."""
        self._must_see_all("splitting a subject")
        old, view = self.subject(name), self._view()
        taken = [resolve(view, note, self._repo).id for note in notes]
        if normalised_name(new) in {normalised_name(subject.name) for subject in self.subjects()}:
            raise InputError(f"there is a subject called {new!r:.100} already")
        leaving = {normalised_name(alias) for alias in (new, *aliases)}
        left = old.but(aliases=tuple(a for a in old.aliases if normalised_name(a) not in leaving))
        _, id = self._put(left, _with(_new(new), aliases).but(type=old.type))
        verdicts = Verdicts(self._view, "person", self._clock(), self._repo)
        for note in taken:
            verdicts.link(note, id, True, "relates_to", f"split from {old.name}")
            verdicts.link(note, old.id, False, "relates_to", f"split to {new}")
        return self.subject(id)

    def _put(self, *changed: Subject, merged: Subject | None = None) -> list[str]:
        try:
            drafts = [subjects.draft(subject) for subject in changed]
        except ValidationError as error:
            raise InputError(f"subject: {explain(error)}") from None
        drafts += [subjects.draft(merged, merged_into=changed[0].id)] if merged else []
        admitted = [self._admit(draft) for draft in drafts]
        self._pipeline.add(admitted)
        return [one.id for one in admitted]


def _new(name: str) -> Subject:
    return Subject(id="", name=" ".join(composed(name).split()))


def _with(subject: Subject, aliases: Sequence[str]) -> Subject:
    spelled = (" ".join(alias.split()) for alias in (*subject.aliases, *aliases))
    distinct = {normalised_name(alias): alias for alias in spelled if alias}
    distinct.pop(normalised_name(subject.name), None)
    return subject.but(aliases=tuple(distinct.values()))
