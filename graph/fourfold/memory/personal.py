"""The store of a person's own notes, which is read together with any repository's store."""

import threading
from dataclasses import dataclass
from pathlib import Path

from fourfold.model.replies import Answer
from fourfold.model.times import Clock
from fourfold.stores.interface import Store
from fourfold.stores.opening import open_store
from fourfold.upgrades.running import upgrade_store

#: A personal project is named by this prefix followed by its author.
PERSONAL = "~"
#: When the project could fill every result, at most one in this many is a personal note.
_SHARE = 5


@dataclass(frozen=True, slots=True)
class PersonalNotes:
    file: Path
    any_author: bool = False
    """The file's notes are the viewer's under whatever name they were written. One person often
    has a different git address in each repository."""


class PersonalStore:
    """Opens the personal store on first use, and creates its file only when a note is written."""

    def __init__(self, notes: PersonalNotes, clock: Clock, main_store: str | Path) -> None:
        self._notes, self._clock = notes, clock
        self.is_main_store = notes.file.resolve() == Path(main_store).resolve()
        """Whether the memory was opened on this same file."""
        self._lock = threading.Lock()
        self._store: Store | None = None

    def open(self) -> Store:
        with self._lock:
            if self._store is None:
                self._store = open_store(self._notes.file)
                upgrade_store(self._store, self._clock)
            return self._store

    def authors(self, viewer: str) -> list[str]:
        """List the author names under which the store holds notes of this viewer."""
        if self._store is None and not self._notes.file.exists():
            return []
        store = self.open()
        projects = store.projects() if self._notes.any_author else [PERSONAL + viewer]
        return [
            project.removeprefix(PERSONAL)
            for project in projects
            if project.startswith(PERSONAL) and store.ids(project, "", 1)
        ]

    def close(self) -> None:
        if self._store:
            self._store.close()


def append_personal(answer: Answer, personal: Answer, limit: int) -> Answer:
    """Append personal results last, since the scores of two projects cannot be compared."""
    own = personal.notes[: max(limit - len(answer.notes), limit // _SHARE)]
    return answer.but(notes=answer.notes[: limit - len(own)] + own)
