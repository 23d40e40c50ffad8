"""Manages the pages that Fourfold has written in a folder that may also hold other files."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from fourfold.errors import InputError
from fourfold.model.replies import Detail
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.text.encodings import decode_text
from fourfold_services.config.atomic_files import replacing
from fourfold_services.format.wording import short_id
from fourfold_services.vault.pages import VaultPage, stem


@dataclass(slots=True)
class VaultChanges:
    written: int = 0
    unchanged: int = 0
    removed: int = 0
    notices: list[str] = field(default_factory=list)


class VaultFolder:
    """A vault on disk.

    A file is Fourfold's page if it is in a domain's folder, its name ends in an id, and it has the
    `fourfold:seal` comment.
    """

    def __init__(self, root: Path) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root}: not a folder")
        self._root, self.outcome = root, VaultChanges()
        self._files: dict[str, list[Path]] = defaultdict(list)
        for domain in (name for name in DOMAIN_NAMES if not (root / name).is_symlink()):
            for file in sorted((root / domain).glob("* ????????.md")):
                self._files[file.stem.rpartition(" ")[2]].append(file)

    def has(self, id: str) -> bool:
        return any(self._pages(id))

    def remove(self, id: str) -> None:
        for file, _ in list(self._pages(id)):
            self._unlink(file)
            self.outcome.removed += 1

    def withdraw(self, id: str) -> None:
        """Remove the page of a note that is now hidden, unless a person has edited it."""
        if edited := [file for file, page in self._pages(id) if page.edited]:
            self.outcome.notices.append(f"{edited[0]} was edited, so it stays: its note is hidden.")
        else:
            self.remove(id)

    def write(self, notes: Collection[Detail]) -> None:
        old = {note.id: next(self._pages(note.id), None) for note in notes}
        stems = {id: files[0].stem for id, files in self._files.items() if files}
        for note in notes:
            kept = old[note.id]
            stems[short_id(note.id)] = kept[0].stem if kept and kept[1].edited else stem(note)
        for note in notes:
            file = self._root / note.domain / f"{stems[short_id(note.id)]}.md"
            self._put(file, VaultPage.of(note, stems), old[note.id])

    def _put(self, file: Path, page: VaultPage, old: tuple[Path, VaultPage] | None) -> None:
        if old and old[1].edited:
            if old[1].checksum != page.checksum:
                self.outcome.notices.append(f"{file} was edited, so it lacks its note's new text.")
            page = replace(old[1], tail=page.tail)
        if old == (file, page):
            self.outcome.unchanged += 1
            return
        if old and old[0] != file:
            self._unlink(old[0])  # Remove it first, since the two names may differ only in case.
        taken = (file.exists() or file.is_symlink()) and not (old and old[0] == file)
        if taken or file.parent.is_symlink():
            self.outcome.notices.append(f"{file} is not Fourfold's own, so it was left as it is.")
            return
        file.parent.mkdir(parents=True, exist_ok=True)
        with replacing(file) as temporary:
            temporary.write_bytes(page.text.encode())
        self.outcome.written += 1

    def _pages(self, id: str) -> Iterator[tuple[Path, VaultPage]]:
        for file in self._files.get(short_id(id), ()):
            if file.is_file() and not file.is_symlink():
                page = VaultPage.parse(_read_page(file))
                if page and page.id == id:
                    yield file, page

    def _unlink(self, file: Path) -> None:
        file.unlink(missing_ok=True)
        self._files[file.stem.rpartition(" ")[2]].remove(file)


def _read_page(file: Path) -> str:
    """Read a page in whatever encoding an editor saved it, even if some bytes are damaged."""
    data = file.read_bytes()
    try:
        return decode_text(data).text
    except InputError:
        return data.decode("utf-8-sig", errors="replace")
