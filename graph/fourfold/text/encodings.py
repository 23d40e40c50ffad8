"""Turns the bytes of a file that a user wrote into text. This is the one policy for such files."""

import math
from dataclasses import dataclass

from fourfold.errors import InputError

#: If it may choose from every code page, charset-normalizer misreads short Western texts.
_FALLBACK_ENCODINGS = ["utf_16", "cp1252"]


@dataclass(frozen=True, slots=True)
class DecodedText:
    text: str
    notice: str = ""
    """A warning for the user, if the bytes were not Unicode and their encoding was assumed."""


def decode_text(data: bytes) -> DecodedText:
    """Decode UTF-8, UTF-16 with a byte order mark, or Windows-1252.

    Args:
        data: The whole content of a file.

    Returns:
        The text without its byte order mark, and a notice if Windows-1252 was assumed.

    Raises:
        InputError: The bytes are in none of these encodings. The message does not name the file.
    """
    try:
        return DecodedText(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        # With its usual threshold, the library refuses real text that is rich in punctuation.
        match = from_bytes(data, threshold=math.inf, cp_isolation=_FALLBACK_ENCODINGS).best()
    if match is None:
        raise InputError("its encoding is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    if match.encoding == "utf_16":
        return DecodedText(str(match))
    return DecodedText(
        str(match),
        "its encoding is not Unicode, so it was read as Windows-1252; save it as UTF-8 to be sure",
    )
