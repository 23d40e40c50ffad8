"""What the person and the agent said in a Claude Code transcript, a line at a time."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic_core import from_json

from fourfold.model.times import moment
from fourfold_services.config.hook_files import parsed

Speaker = Literal["person", "agent"]

#: Twice what 2 million tokens of English take. A longer line holds images, and is passed over.
MAX_LINE = 16 * 2**20
_PIECE = 2**20
#: The bytes before an offset that tell whether the file is still the same one.
_TAIL = 512
_SPEAKERS: dict[str, Speaker] = {"user": "person", "assistant": "agent"}
#: Nobody in this conversation said these lines.
_UNSAID = (
    "isSidechain",
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
#: Earlier releases flag a summary in no other way.
_SUMMARY = "This session is being continued from a previous conversation"


@dataclass(frozen=True, slots=True)
class TranscriptMessage:
    by: Speaker
    text: str
    at: datetime | None = None


@dataclass
class Transcript:
    path: Path
    offset: int = 0
    tail: int = 0

    def messages(self) -> Iterator[TranscriptMessage]:
        """Those after `offset`, which moves on. A line that is half written is left for later."""
        if not self.path.is_file():
            return
        with self.path.open("rb") as stream:
            if _tail(stream, self.offset) != self.tail:
                self.offset = 0
            stream.seek(self.offset)
            while (entry := _next_entry(stream)) is not None:
                self.offset = stream.tell()
                yield from _said(entry)
                del entry  # Or two long lines would be in memory at once.
            self.tail = _tail(stream, self.offset)


def _tail(stream: BinaryIO, offset: int) -> int:
    start = stream.seek(max(0, offset - _TAIL))
    return zlib.crc32(stream.read(offset - start))


def _next_entry(stream: BinaryIO) -> dict[str, Any] | None:
    """Empty for a line of no use; None at the end."""
    line = stream.readline(MAX_LINE)
    if len(line) == MAX_LINE and not line.endswith(b"\n"):
        while line and not line.endswith(b"\n"):
            line = stream.readline(_PIECE)
        return {} if line else None
    # Tool results are most of a transcript. Within a text, these quotes would be escaped.
    entry = {} if b'"tool_use_id"' in line else _parsed(line)
    return entry if entry or line.endswith(b"\n") else None


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        found = from_json(line, cache_strings=False)  # It needs no decoded copy of the line.
    except ValueError:
        # Half an emoji, where Claude Code cut a text; a byte order mark; or a bad byte.
        return parsed(line.decode("utf-8-sig", "replace"))
    return found if isinstance(found, dict) else {}


def _said(entry: dict[str, Any]) -> Iterator[TranscriptMessage]:
    kind, message, origin = entry.get("type"), entry.get("message"), entry.get("origin")
    by = _SPEAKERS.get(kind) if isinstance(kind, str) else None
    automatic = (
        by == "person" and isinstance(origin, dict) and origin.get("kind", "human") != "human"
    )
    if not by or not isinstance(message, dict) or automatic or any(map(entry.get, _UNSAID)):
        return
    content = message.get("content")
    for block in content if isinstance(content, list) else [content]:
        text = (
            block.get("text") if isinstance(block, dict) and block.get("type") == "text" else block
        )
        if isinstance(text, str) and not text.startswith(_SUMMARY):
            yield TranscriptMessage(by, text, _when(entry.get("timestamp")))


def _when(timestamp: object) -> datetime | None:
    try:
        return moment(timestamp) if isinstance(timestamp, str) else None
    except ValueError:
        return None
