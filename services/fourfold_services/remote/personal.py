"""The team's service together with the user's personal notes, which stay on their machine."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self, cast

from fourfold import Atom, InputError, Memory, NotFoundError
from fourfold.memory.personal import with_personal
from fourfold.model.captures import Captured
from fourfold.model.replies import Answer, Brief, Pack
from fourfold.retention import purging
from fourfold.retention.reports import Purge
from fourfold.text.tokens import tokens

#: Personal notes get at most one token of a pack in this many.
_PACK_SHARE = 4
#: These take a list of notes, and return a list with one item for each.
_BY_NOTES = ("get", "use", "pin", "suppress", "restore")


def with_personal_notes(remote: Memory, file: Path, open_own: Callable[[], Memory]) -> Memory:
    """`open_own` opens an empty project that has the personal notes in `file` alongside."""
    return cast(Memory, _Both(remote, file, open_own))


class _Both:
    def __init__(self, remote: Memory, file: Path, open_own: Callable[[], Memory]) -> None:
        self._remote, self._file, self._open_own = remote, file, open_own
        self._opened = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Any:
        return partial(self._by_notes, name) if name in _BY_NOTES else getattr(self._remote, name)

    def close(self) -> None:
        self._opened.close()
        self._remote.close()

    def capture(self, text: str, notes: Sequence[Atom], **options: Any) -> Captured:
        home = self._own if options.get("scope") == "personal" else self._remote
        return home.capture(text, notes, **options)

    def search(self, *arguments: Any, limit: int = 10, **options: Any) -> Answer:
        answer = self._remote.search(*arguments, limit=limit, **options)
        if not self._file.exists():
            return answer
        return with_personal(answer, self._own.search(*arguments, limit=limit, **options), limit)

    def context(self, task: str, *, budget: int = 1500, **options: Any) -> Pack:
        share = budget // _PACK_SHARE if self._file.exists() else 0
        own = self._own.context(task, budget=share, **options) if share > 0 else None
        if not (own and own.notes):
            return self._remote.context(task, budget=budget, **options)
        pack = self._remote.context(task, budget=budget - tokens(f"\n{own.text}"), **options)
        text = "\n".join(filter(None, [pack.text.rstrip("\n"), own.text]))
        return pack.but(text=text, notes=pack.notes + own.notes)

    def notes(self, *arguments: Any, limit: int = 100, **options: Any) -> list[Brief]:
        found = self._remote.notes(*arguments, limit=limit, **options)
        if self._file.exists() and not options.get("subject"):
            found += self._own.notes(*arguments, limit=limit, **options)
        return sorted(found, key=lambda note: note.at, reverse=True)[:limit]

    def resolve(self, blocker: str, *arguments: Any, **options: Any) -> object:
        return self._home(blocker).resolve(blocker, *arguments, **options)

    def share(self, note: str) -> Brief:
        if self._home(note) is self._remote:
            return self._remote.share(note)
        (found,) = self._own.get([note])
        if found.kind == "trace":
            raise InputError(f"{found.name} is not a private note that can be shared")
        same = found.model_dump(include={"content", "kind", "domain", "title", "tags"})
        atom = Atom(**same, paths=tuple(found.strings("paths")))
        shared = self._remote.capture(found.content, [atom], by="person")
        if not shared.notes:
            raise InputError(" ".join(shared.notices))
        self._own._home_of(found.id).retire([found.id])
        return shared.notes[0]

    def purge(self, ids: Sequence[str], *, apply: bool = True) -> Purge:
        homes = self._homes(ids)
        reports = [home.purge(own, apply=apply) for home, own in homes.items()]
        return purging.combined_report(reports, applied=apply)

    @cached_property
    def _own(self) -> Memory:
        return self._opened.enter_context(self._open_own())

    def _by_notes(self, method: str, ids: Iterable[str], *arguments: Any, **options: Any) -> Any:
        return [
            item
            for home, own in self._homes(ids).items()
            for item in getattr(home, method)(own, *arguments, **options)
        ]

    def _homes(self, names: Iterable[str]) -> dict[Memory, list[str]]:
        homes: dict[Memory, list[str]] = {}
        for name in names:
            homes.setdefault(self._home(name), []).append(name)
        return homes

    def _home(self, name: str) -> Memory:
        """A personal note has no ref or path, so only its id names it."""
        try:
            found = self._own.get([name]) if self._file.exists() else []
        except NotFoundError:
            return self._remote
        return self._own if found and found[0].id.startswith(name) else self._remote
