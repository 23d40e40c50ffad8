"""Answers a view's reads from what it fetched ahead of need, and otherwise from the store."""

from collections.abc import Collection

from fourfold.model.records import Finding
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import FindingType
from fourfold.stores.interface import Store
from fourfold.stores.records import Filter
from fourfold.stores.remote import Readings, Wanted


class EarlyReads:
    """Holds the readings that the journal does not cover, and so only one view may keep."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._scope = store, scope
        self._ids: dict[str, tuple[list[str], int]] = {}
        """By key, the ids that were found and how many were asked for."""
        self._newest: dict[tuple[Filter, int], list[str]] = {}
        self._findings: dict[str, list[Finding]] = {}
        self._open_findings: dict[FindingType, list[Finding]] = {}
        self._state: dict[str, dict[str, str]] = {}

    def keep(self, wanted: Wanted, read: Readings) -> None:
        self._ids |= {key: (read.lookup.get(key, []), wanted.ids_per_key) for key in wanted.keys}
        if wanted.newest:
            self._newest[wanted.newest] = read.newest
        by_note: dict[str, list[Finding]] = {id: [] for id in wanted.findings}
        for finding in read.findings:
            for id in by_note.keys() & {finding.note, *finding.against}:
                by_note[id].append(finding)
        self._findings |= by_note
        for type in wanted.open_findings:
            self._open_findings[type] = [f for f in read.open_findings if f.type == type]
        for prefix in wanted.state:
            self._state[prefix] = {k: v for k, v in read.state.items() if k.startswith(prefix)}

    def lookup(self, keys: Collection[str], limit: int) -> dict[str, list[str]]:
        known = {}
        for key in keys if self._ids else ():
            ids, asked = self._ids.get(key, ([], 0))
            if limit <= asked or len(ids) < asked:
                known[key] = ids[:limit]
        missing = [key for key in keys if key not in known]
        found = known | self._store.lookup(self._scope, missing, limit) if missing else known
        return {key: found[key] for key in keys if found.get(key)}

    def newest(self, where: Filter, limit: int) -> list[str]:
        known = self._newest.get((where, limit))
        return self._store.newest(self._scope, where, limit) if known is None else known

    def findings(self, ids: Collection[str] | None) -> list[Finding]:
        if ids is None or not self._findings.keys() >= set(ids):
            return self._store.findings(self._scope.project, ids)
        found = {finding.id: finding for id in ids for finding in self._findings[id]}
        return [found[id] for id in sorted(found)]

    def open_findings(self, type: FindingType) -> list[Finding]:
        known = self._open_findings.get(type)
        return self._store.open_findings(self._scope.project, type) if known is None else known

    def state(self, prefix: str) -> dict[str, str]:
        known = self._state.get(prefix)
        return self._store.state(self._scope.project, prefix) if known is None else known
