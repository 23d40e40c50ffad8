"""The team's service together with the user's personal notes, which stay on their machine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from fourfold import Atom, InputError, Memory, NotFoundError
from fourfold.memory import MemoryAPI, Progress, context_of, memory_of
from fourfold.memory.personal import append_personal
from fourfold.model.captures import Captured
from fourfold.model.records import Revision
from fourfold.model.replies import Answer, Brief, Pack, Recorded
from fourfold.retention import purging
from fourfold.retention.reports import Purge
from fourfold.text.tokens import estimate_tokens
from fourfold_services.remote.calls import RemoteCalls

#: Personal notes get at most one token of a pack in this many.
_PACK_SHARE = 4
#: These methods take a list of notes, and return a list with one item for each.
_PER_NOTE_METHODS = ("get", "use", "pin", "suppress", "restore")


def with_personal_notes(
    remote: MemoryAPI, file: Path, open_local: Callable[[], Memory]
) -> MemoryAPI:
    """Combine a client of the service with the personal notes in `file`.

    `open_local` opens a local memory whose project is empty and whose personal notes are `file`.
    """
    return RemoteWithPersonalNotes(remote, file, open_local)


class RemoteWithPersonalNotes(RemoteCalls):
    """Sends each call to the service, except for the part that concerns personal notes."""

    def __init__(self, remote: MemoryAPI, file: Path, open_local: Callable[[], Memory]) -> None:
        self._remote, self._file, self._open_local = remote, file, open_local
        self._opened = ExitStack()

    def close(self) -> None:
        self._opened.close()
        self._remote.close()

    def work_in(self, repo: str | None) -> None:
        self._remote.work_in(repo)

    def load(self, file: str | Path) -> Recorded:
        return self._remote.load(file)

    def export(self, *, all_private: bool = False) -> Iterator[dict[str, JsonValue]]:
        return self._remote.export(all_private=all_private)

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        return self._remote.catch_up(progress, wait=wait)

    def capture(self, text: str, notes: Sequence[Atom], **options: Any) -> Captured:
        memory = self._local if options.get("scope") == "personal" else self._remote
        return memory.capture(text, notes, **options)

    def search(self, *arguments: Any, limit: int = 10, **options: Any) -> Answer:
        answer = self._remote.search(*arguments, limit=limit, **options)
        if not self._file.exists():
            return answer
        return append_personal(
            answer, self._local.search(*arguments, limit=limit, **options), limit
        )

    def context(self, task: str, *, budget: int = 1500, **options: Any) -> Pack:
        share = budget // _PACK_SHARE if self._file.exists() else 0
        own = self._local.context(task, budget=share, **options) if share > 0 else None
        if not (own and own.notes):
            return self._remote.context(task, budget=budget, **options)
        pack = self._remote.context(
            task, budget=budget - estimate_tokens(f"\n{own.text}"), **options
        )
        text = "\n".join(filter(None, [pack.text.rstrip("\n"), own.text]))
        return pack.but(text=text, notes=pack.notes + own.notes)

    def notes(self, *arguments: Any, limit: int = 100, **options: Any) -> list[Brief]:
        found = self._remote.notes(*arguments, limit=limit, **options)
        if self._file.exists() and not options.get("subject"):
            found += self._local.notes(*arguments, limit=limit, **options)
        return sorted(found, key=lambda note: note.at, reverse=True)[:limit]

    def resolve(self, blocker: str, *arguments: Any, **options: Any) -> Revision:
        return self._memory_with(blocker).resolve(blocker, *arguments, **options)

    def share(self, note: str) -> Brief:
        if self._memory_with(note) is self._remote:
            return self._remote.share(note)
        (found,) = self._local.get([note])
        if found.kind == "trace":
            raise InputError(f"{found.name} is not a private note that can be shared")
        same = found.model_dump(include={"content", "kind", "domain", "title", "tags"})
        atom = Atom(**same, paths=tuple(found.strings("paths")))
        shared = self._remote.capture(found.content, [atom], by="person")
        if not shared.notes:
            raise InputError(" ".join(shared.notices))
        memory_of(context_of(self._local).holding(found.id)).retire([found.id])
        return shared.notes[0]

    def purge(self, ids: Sequence[str], *, apply: bool = True) -> Purge:
        groups = self._group_by_memory(ids)
        reports = [memory.purge(own, apply=apply) for memory, own in groups.items()]
        return purging.combined_report(reports, applied=apply)

    @cached_property
    def _local(self) -> Memory:
        return self._opened.enter_context(self._open_local())

    def _call(self, name: str, /, *positional: Any, **named: Any) -> Any:
        if name in _PER_NOTE_METHODS:
            return self._call_per_note(name, *positional, **named)
        return getattr(self._remote, name)(*positional, **named)

    def _call_per_note(
        self, method: str, ids: Iterable[str], *arguments: Any, **options: Any
    ) -> Any:
        return [
            item
            for memory, own in self._group_by_memory(ids).items()
            for item in getattr(memory, method)(own, *arguments, **options)
        ]

    def _group_by_memory(self, names: Iterable[str]) -> dict[MemoryAPI, list[str]]:
        groups: dict[MemoryAPI, list[str]] = {}
        for name in names:
            groups.setdefault(self._memory_with(name), []).append(name)
        return groups

    def _memory_with(self, name: str) -> MemoryAPI:
        """Return the memory that has this note. A personal note has no ref or path, only an id."""
        try:
            found = self._local.get([name]) if self._file.exists() else []
        except NotFoundError:
            return self._remote
        return self._local if found and found[0].id.startswith(name) else self._remote
