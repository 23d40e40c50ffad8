"""Commits of new notes, as files for Neo4j's offline importer.

The properties come from the store's own code. `million.py check` holds the rest to what
`Neo4jStore.commit` writes.
"""

import json
from collections import Counter, defaultdict
from contextlib import ExitStack
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.synthetic import DECIMALS, PROJECT
from fourfold.model.vocabulary import DOMAIN_NAMES
from fourfold.stores.neo4j.links import _link_rows
from fourfold.stores.neo4j.locking import NUMBERS_PER_TURN
from fourfold.stores.neo4j.names import uid, uids, vector_property
from fourfold.stores.neo4j.notes import _note_row, _passage_row
from fourfold.stores.records import Change

#: No note holds this character, so nothing needs escaping.
_QUOTE = "\x02"
_COLUMNS = {
    str: ("string", lambda text: f"{_QUOTE}{text}{_QUOTE}"),
    int: ("long", str),
    float: ("double", repr),
    datetime: ("datetime", datetime.isoformat),
    list: ("string[]", lambda texts: f"{_QUOTE}{';'.join(texts)}{_QUOTE}"),
}
_SCALE = 10**DECIMALS
_FLOATS = np.array([f"{n / _SCALE};" for n in range(-_SCALE, _SCALE + 1)], "S8")
_BYTES = np.array([f"{n};" for n in np.arange(256, dtype=np.uint8).view(np.int8)], "S5")


class Tables(ExitStack):
    """Writes CSV files, one for each set of columns."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._files = folder, {}

    def node(self, id: int, labels: str, properties: dict, vector: bytes | None = None) -> None:
        head, cells = ":ID,:LABEL", f"{id},{labels}"
        if vector:
            floats = np.frombuffer(vector, "<f4")
            name = vector_property(len(floats))
            steps = np.rint(floats * _SCALE).astype(int) + _SCALE
            head += f",vector:byte[],{name}:float[]"
            cells += (
                f",{_listed(_BYTES, np.frombuffer(vector, np.uint8))},{_listed(_FLOATS, steps)}"
            )
            properties = properties | {"embedded": name}
        self._row("nodes", head, cells, properties)

    def relationship(self, start: int, type: str, end: int, properties: dict) -> None:
        self._row("relationships", ":START_ID,:TYPE,:END_ID", f"{start},{type},{end}", properties)

    def _row(self, part: str, head: str, cells: str, properties: dict) -> None:
        given = {name: value for name, value in properties.items() if value is not None}
        if (table := self._files.get((head, *given))) is None:
            path = self._folder / f"{part}-{len(self._files)}.csv"
            file = self.enter_context(path.open("w", encoding="utf-8", buffering=2**20))
            columns = {name: _COLUMNS[type(value)] for name, value in given.items()}
            file.write(",".join([head, *(f"{n}:{c[0]}" for n, c in columns.items())]) + "\n")
            table = self._files[head, *given] = file, [spell for _, spell in columns.values()]
        file, spellings = table
        values = [spell(value) for spell, value in zip(spellings, given.values(), strict=True)]
        file.write(",".join([cells, *values]) + "\n")


def _listed(spellings: np.ndarray, numbers: np.ndarray) -> str:
    return spellings.take(numbers).tobytes().translate(None, b"\0")[:-1].decode()


class Writer:
    """Writes a history in parts. After `finish`, its first N parts are a whole project."""

    def __init__(self) -> None:
        self._numbers, self._notes, self._turns = count(), {}, 0

    def part(self, folder: Path, changes) -> None:
        words, state = defaultdict(Counter), {}
        with Tables(folder) as tables:
            for change in changes:
                self._commit(tables, change)
                state |= change.state
                for (domain, term), times in change.word_counts.items():
                    words[domain][term] += times
        sums = {"words": words, "state": state, "turns": self._turns, "free": next(self._numbers)}
        (folder / "sums.json").write_text(json.dumps(sums))

    def _commit(self, tables: Tables, change: Change) -> None:
        self._turns += 1

        def attach(labels, properties, type, vector=None):
            tables.node(own := next(self._numbers), labels, properties, vector)
            tables.relationship(own, type, number, {})

        for arrival, write in enumerate(change.notes, self._turns * NUMBERS_PER_TURN):
            row = _note_row(PROJECT, [write], arrival)
            self._notes[row["uid"]] = number = next(self._numbers)
            born = {"uid": row["uid"], "arrival": arrival, "writes": 1, "touches": 0}
            properties = born | row["properties"] | {"record": f"1 {row['record']}"}
            tables.node(number, f"Note;{row['label']}", properties)
            for version in row["versions"]:
                attach("Version", version, "VERSION_OF")
            for name in uids(PROJECT, write.keys):
                attach("Key", {"name": name, "at": properties["at"], "arrival": arrival}, "FINDS")
            for passage in write.passages:
                row = _passage_row(PROJECT, write.entry, passage)
                vector = change.vectors.get((passage.note, passage.id))
                named = {"uid": row["uid"]} | row["properties"]
                attach(f"Passage;{row['label']}", named, "PART_OF", vector)
        for row in _link_rows(PROJECT, change.links):
            source, target = self._notes[row["source"]], self._notes[row["target"]]
            tables.relationship(source, row["type"], target, row["properties"])


def finish(parts: list[Path], folder: Path) -> list[str]:
    """Write what sums these parts up, and return the importer's arguments."""
    words = defaultdict(Counter)
    for part in parts:
        sums = json.loads((part / "sums.json").read_text())
        for domain, counts in sums["words"].items():
            words[domain].update(counts)
    numbers = count(sums["free"])
    with Tables(folder) as tables:
        project = {"uid": uid(PROJECT), "name": PROJECT, "turns": sums["turns"]}
        tables.node(next(numbers), "Project", project)
        for key, value in sums["state"].items():
            state = {"uid": uid(PROJECT, key), "key": key, "value": value}
            tables.node(next(numbers), "State", state)
        for term in set().union(*words.values()):
            counts = {domain: words[domain][term] for domain in DOMAIN_NAMES}
            tables.node(next(numbers), "Word", {"uid": uid(PROJECT, term)} | counts)
    files = (file for part in (*parts, folder) for file in sorted(part.glob("*.csv")))
    return [
        *("--id-type=integer", "--multiline-fields=true", f"--quote=\\{ord(_QUOTE)}"),
        *(f"--{file.name.partition('-')[0]}={file}" for file in files),
    ]
