"""A block of ours in a text file that belongs to someone else."""

import re
from pathlib import Path

from fourfold_services.clients.files import EditedFile


class TextFile(EditedFile):
    def __init__(self, path: Path, *, script: bool = False) -> None:
        super().__init__(path)
        self._script = script

    def put_block(self, begin: str, body: str, end: str) -> None:
        """In place of the old one. A new one goes last; in a script first, before any `exit`."""
        text = self._text or "#!/bin/sh\n" * self._script
        newline = "\r\n" if "\r\n" in text else "\n"
        block = f"{begin}\n{body}\n{end}".replace("\n", newline)
        opening, closing = (
            re.search(rf"^{re.escape(line)}(?=\s*$)", text, re.M) for line in (begin, end)
        )
        if opening and closing and opening.start() < closing.start():
            self._text = text[: opening.start()] + block + text[closing.end() :]
        elif opening or closing:
            raise self._refusal(f"{begin} and {end} do not enclose a block")
        elif self._script:
            first, _, rest = text.partition(newline) if text.startswith("#!") else ("", "", text)
            self._text = f"{first}{newline * bool(first)}{block}{newline}{rest}"
        else:
            gap = newline * (0 if not text else 1 if text.endswith("\n") else 2)
            self._text = f"{text}{gap}{block}{newline}"

    def save(self) -> bool:
        new = not self.path.exists()
        changed = super().save()
        if new and self._script:
            self.path.chmod(0o755)
        return changed
