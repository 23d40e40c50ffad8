"""Bytes to text, for every file that people write."""

import math
from dataclasses import dataclass

from charset_normalizer import from_bytes

from fourfold.errors import InputError

#: Offered every code page, the library mistakes short Western texts for other ones.
_OTHER_ENCODINGS = ["utf_16", "cp1252"]


@dataclass(frozen=True, slots=True)
class Decoded:
    text: str
    notice: str = ""
    """For the user, where the bytes were not Unicode and their encoding had to be assumed."""


def decoded(data: bytes) -> Decoded:
    """UTF-8, UTF-16 with a byte order mark, or Windows-1252. Raises InputError for the rest."""
    try:
        return Decoded(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        # With its usual threshold, the library refuses real text that is rich in punctuation.
        match = from_bytes(data, threshold=math.inf, cp_isolation=_OTHER_ENCODINGS).best()
    if match is None:
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if match.encoding == "utf_16":
        return Decoded(str(match))
    return Decoded(
        str(match),
        "its encoding is not Unicode, so it was read as Windows-1252; save it as UTF-8 to be sure",
    )
