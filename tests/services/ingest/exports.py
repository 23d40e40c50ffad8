"""What a memory holds, as its export shows it."""

from typing import Any

from fourfold import Memory

Record = dict[str, Any]


def records(memory: Memory, what: str) -> list[Record]:
    return [line for line in memory.export() if line["record"] == what]


def files(memory: Memory) -> dict[str, Record]:
    """The notes of files that are not retired, by path."""
    notes = [n for n in records(memory, "note") if n["path"] and n["status"] != "retired"]
    by_path = {note["path"]: note for note in notes}
    assert len(by_path) == len(notes)
    return by_path


def commits(memory: Memory) -> dict[str, Record]:
    return {note["ref"]: note for note in records(memory, "note") if note["kind"] == "commit"}
