"""Maintains a marked block of Fourfold's in one of the user's text files."""

import re
from pathlib import Path

from fourfold_services.clients.files import EditedFile

_FENCED = re.compile(r"^ {0,3}(`{3,}|~{3,}).*?^ {0,3}\1[`~]*(?=[ \t\r]*$)", re.M | re.S)


class TextFile(EditedFile):
    def __init__(self, path: Path, *, script: bool = False) -> None:
        super().__init__(path)
        self._script = script

    def put_block(self, begin: str, body: str, end: str) -> None:
        """Replace the block between two marker lines, or add it.

        A new block goes at the end, except in a script, where it goes first so that it runs before
        any `exit`.
        """
        text = self._text or "#!/bin/sh\n" * self._script
        newline = "\r\n" if "\r\n" in text else "\n"
        block = f"{begin}\n{body}\n{end}".replace("\n", newline)
        # An example of the block inside a code fence is the user's own text, so ignore it.
        outside = text if self._script else _FENCED.sub(lambda m: " " * len(m[0]), text)
        openings, closings = (
            list(re.finditer(rf"^{re.escape(line)}(?=[ \t\r]*$)", outside, re.M))
            for line in (begin, end)
        )
        if len(openings) == len(closings) == 1 and openings[0].start() < closings[0].start():
            self._text = text[: openings[0].start()] + block + text[closings[0].end() :]
        elif openings or closings:
            raise self._edit_error(f"{begin} and {end} do not enclose one block")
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
