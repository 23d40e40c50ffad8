"""Reads JSON Lines files, with errors that name the line."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from fourfold.errors import InputError, explain

#: Twice the largest note, with every character escaped.
MAX_RECORD = 32_000_000
#: Enough for the export of over a million notes. A whole file is held in memory while it is
#: checked.
MAX_FILE = 8_000_000_000


@contextmanager
def at_line(source: str | Path, number: int) -> Iterator[None]:
    """Turn a validation error in the block into an InputError that names the file and line."""
    try:
        yield
    except (ValidationError, InputError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise InputError(f"{source}, line {number}: {cause}") from None


def json_lines(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    begun = False
    for number, line in _numbered_lines(file):
        if not begun and line.lstrip().startswith("["):
            raise InputError(f"{file}: a JSON array; give one object a line, as `jq -c '.[]'` does")
        if len(line) > MAX_RECORD:
            raise InputError(f"{file}, line {number}: longer than {MAX_RECORD:,} characters")
        begun = begun or bool(line.strip())
        if not line.strip(" \t\x1a"):
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = (
                f"{error.msg} at column {error.colno}"
                if isinstance(error, json.JSONDecodeError)
                else "too deep or too long"
            )
            raise InputError(
                f"{file}, line {number}: not JSON ({cause}); give one object a line"
            ) from None
        if not isinstance(fields, dict):
            raise InputError(f"{file}, line {number}: not a JSON object; give one object a line")
        yield number, fields


def _numbered_lines(file: Path) -> Iterator[tuple[int, str]]:
    """Yield a file's numbered lines, so that a file of another format is refused early."""
    number = size = 0
    too_large = InputError(f"{file}: over {MAX_FILE:,} bytes; split it, or restore a backup")
    try:
        with file.open("rb") as data:
            if os.fstat(data.fileno()).st_size > MAX_FILE:
                raise too_large
            if data.peek(16).startswith(b"SQLite format 3\0"):
                raise InputError(f"{file} is a store or a backup: use `fourfold backup --restore`")
            text = io.TextIOWrapper(data, json.detect_encoding(data.peek(4)[:4]))
            while line := text.readline(MAX_RECORD + 1):
                number, size = number + 1, size + len(line)
                if size > MAX_FILE:  # A pipe's size is not known beforehand.
                    raise too_large
                yield number, line.removesuffix("\n")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    except UnicodeError as error:
        number += 1 + getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
        raise InputError(f"{file}, line {number}: not UTF-8; save the file as UTF-8") from None
