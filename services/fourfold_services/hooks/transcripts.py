"""Reads what the person and the agent said from a Claude Code transcript, a line at a time."""

import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Literal

from pydantic_core import from_json

from fourfold.model.times import moment
from fourfold_services.config.hook_json import parse_object

Speaker = Literal["person", "agent"]

#: Twice the size of 2 million tokens of English. A longer line holds images, and is skipped.
MAX_LINE = 16 * 2**20
_CHUNK_BYTES = 2**20
#: A checksum of this many bytes before the offset shows whether the file is still the same one.
_TAIL = 512
_TOOL_RESULTS = (b'"tool_use_id"', b'_call_output"')
_SPEAKERS: dict[str, Speaker] = {"user": "person", "assistant": "agent"}
#: An entry with one of these flags was not said by anybody in this conversation.
_SKIP_FLAGS = (
    "isSidechain",
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
)
#: Earlier releases of Claude Code mark a summary only by this opening.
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
        """Yield the messages after `offset`, and advance it.

        A half-written line is left for later.
        """
        if not self.path.is_file():
            return
        with self.path.open("rb") as stream:
            if _tail_checksum(stream, self.offset) != self.tail:
                self.offset = 0
            stream.seek(self.offset)
            while (entry := _next_entry(stream)) is not None:
                self.offset = stream.tell()
                yield from _messages_in(entry)
                del entry  # Otherwise two long lines would be in memory at once.
            self.tail = _tail_checksum(stream, self.offset)


def tools_said(path: Path, text: str) -> bool:
    """Whether a text occurs in a tool's result in a transcript of Claude Code or Codex."""
    spellings = {
        json.dumps(text, ensure_ascii=a)[1:-1].encode(errors="replace") for a in (True, False)
    }
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return any(
            any(sign in line for sign in _TOOL_RESULTS) and any(s in line for s in spellings)
            for line in iter(partial(stream.readline, MAX_LINE), b"")
        )


def _tail_checksum(stream: BinaryIO, offset: int) -> int:
    start = stream.seek(max(0, offset - _TAIL))
    return zlib.crc32(stream.read(offset - start))


def _next_entry(stream: BinaryIO) -> dict[str, Any] | None:
    """Read one entry. Returns an empty one for a line to skip, and None at the end."""
    line = stream.readline(MAX_LINE)
    if len(line) == MAX_LINE and not line.endswith(b"\n"):
        while line and not line.endswith(b"\n"):
            line = stream.readline(_CHUNK_BYTES)
        return {} if line else None
    # Skip tool results, which are most of a transcript. In a message these quotes would be escaped.
    entry = {} if b'"tool_use_id"' in line else _parse_entry(line)
    return entry if entry or line.endswith(b"\n") else None


def _parse_entry(line: bytes) -> dict[str, Any]:
    try:
        # Unlike `json`, this needs no decoded copy of the line.
        found = from_json(line, cache_strings=False)
    except ValueError:
        # The line may have half an emoji where Claude Code cut a text, a byte order mark, or a bad
        # byte.
        return parse_object(line.decode("utf-8-sig", "replace"))
    return found if isinstance(found, dict) else {}


def _messages_in(entry: dict[str, Any]) -> Iterator[TranscriptMessage]:
    kind, message, origin = entry.get("type"), entry.get("message"), entry.get("origin")
    by = _SPEAKERS.get(kind) if isinstance(kind, str) else None
    automatic = (
        by == "person" and isinstance(origin, dict) and origin.get("kind", "human") != "human"
    )
    if not by or not isinstance(message, dict) or automatic or any(map(entry.get, _SKIP_FLAGS)):
        return
    content = message.get("content")
    for block in content if isinstance(content, list) else [content]:
        text = (
            block.get("text") if isinstance(block, dict) and block.get("type") == "text" else block
        )
        if isinstance(text, str) and not text.startswith(_SUMMARY):
            yield TranscriptMessage(by, text, _parse_time(entry.get("timestamp")))


def _parse_time(timestamp: object) -> datetime | None:
    try:
        return moment(timestamp) if isinstance(timestamp, str) else None
    except ValueError:
        return None
