"""Finds the links that went to a commit only because its pull request had no note yet."""

from collections.abc import Iterator, Sequence

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.model.records import Link, Note
from fourfold.schema import keys
from fourfold.schema.name_matching import resolve_name
from fourfold.text.mentions import Name, read_name

#: Each repository of a project may have a note and a commit with the same number.
_NAMESAKES = 40


def links_to_stand_ins(work: UnitOfWork, batch: Sequence[Note]) -> Iterator[Link]:
    """Yield the links that rest on a number which now means a note of the batch."""
    named = [(note, read_name(note.ref)) for note in batch if note.ref and not note.private]
    wanted = {n.id: (n, name) for n, name in named if name.family == "number"}
    key_of = {id: keys.named_key(*keys.lookup_spellings(name)) for id, (_, name) in wanted.items()}
    found = work.view.lookup(set(key_of.values()), _NAMESAKES)
    notes = work.view.notes(id for ids in found.values() for id in ids)
    commits = {id: note for id, note in notes.items() if note.kind == "commit"}
    work.load_links(commits)
    for id, (note, name) in wanted.items():
        for commit in (commits[c] for c in found.get(key_of[id], []) if c in commits):
            for link in work.links_at(commit.id) if commit.repo == note.repo else ():
                if _rests_on(work, link, name, commit, note):
                    yield link


def _rests_on(work: UnitOfWork, link: Link, name: Name, commit: Note, request: Note) -> bool:
    citer = work.note(link.other(commit.id)) if link.origin == "reference" else None
    if citer is None or citer.id == request.id:
        return False
    mentions = work.view.mentions(citer)
    quoted = any(
        (m.name.family, m.name.value) == ("number", name.value) and f"“{m.quote}”" in link.reason
        for m in mentions
    )
    return quoted and not any(
        commit in resolve_name(m.name, [commit, request], citer.repo, citer) for m in mentions
    )
