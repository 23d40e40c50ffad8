"""Holding a project's indexes and judgements against its notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from fourfold.admin.flaws import Flaw, Kind
from fourfold.admin.note_diagnosis import NoteDiagnosis, diagnose
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.inference.embedding.embedder import Signature
from fourfold.model.entries import Passage
from fourfold.model.records import Link
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DomainName
from fourfold.rules.revisions import revise_pair
from fourfold.stores.damage import DamagedError
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Stamped

#: Twice the longest pause that anything asks for: the LLM judge's, of a quarter of an hour.
LONGEST_HOLD_SECONDS = 1_800
_PAGE = 500
_REPAIRS = "repairs"


class Examination:
    """It only reads, and the store must be still. What would put things right is left beside."""

    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project
        self._found: dict[Kind, list[str]] = defaultdict(list)
        self.charts: list[NoteDiagnosis] = []
        """Of the notes that must be written again."""
        self.findings: list[str] = []
        """Those that must go."""
        self.rest = Change()
        self.recorded: list[datetime] = []
        """The latest time of recording on each page of notes."""
        try:
            self._examine()
        except DamagedError as error:
            self._found["damaged"].append(str(error.__cause__).partition("\n")[0])

    @property
    def flaws(self) -> list[Flaw]:
        return [
            Flaw(kind=kind, where=tuple(dict.fromkeys(where)))
            for kind, where in sorted(self._found.items())
            if where
        ]

    def _examine(self) -> None:
        store, project, found = self._store, self._project, self._found
        decay = store.check_integrity(project)
        if decay.damaged:
            found["damaged"] += decay.damaged
            return
        found["dangling_link"] += decay.dangling
        found["stale_word_index"] += decay.misindexed
        found["leftovers"] += [f"{decay.leftovers:,} parts"] * bool(decay.leftovers)
        ids = store.ids(project)
        self._ids, self._jobs = set(ids), store.queued(project)
        model = store.state(project, "model").get("model")
        self._vector_bytes = 4 * len(Signature.model_validate_json(model).probe) if model else 0
        self._words: Counter[tuple[DomainName, str]] = Counter()
        for start in range(0, len(ids), _PAGE):
            self._notes(dict(self._readable(ids[start : start + _PAGE])))
        if not found["damaged"]:
            self._word_counts()
        for finding in store.findings(project, None):
            if not self._ids >= {finding.note, *finding.against}:
                self.findings.append(finding.id)
        found["dangling_finding"] += self.findings
        self._queue()

    def _readable(self, ids: Sequence[str]) -> Iterator[tuple[str, Stamped]]:
        try:
            found = self._store.entries(self._project, ids)
        except DamagedError:
            if len(ids) > 1:
                yield from self._readable(ids[: len(ids) // 2])
                yield from self._readable(ids[len(ids) // 2 :])
                return
            found = {}
        self._found["damaged"] += [f"note {id}" for id in ids if id not in found]
        yield from found.items()

    def _notes(self, page: dict[str, Stamped]) -> None:
        store, project = self._store, self._project
        passages: dict[str, list[Passage]] = defaultdict(list)
        for passage in store.passages(project, page, None):
            passages[passage.note].append(passage)
        editions = [(id, e.version) for id, s in page.items() for e in s.entry.editions]
        lacking: dict[str, set[int]] = defaultdict(set)
        for id, number in editions - store.versions(project, editions).keys():
            lacking[id].add(number)
        accepted = [link for link in store.links(project, page) if link.state == "accepted"]
        self.recorded += sorted(s.entry.latest.recorded for s in page.values())[-1:]
        pairs = {link.ends for link in accepted}
        charts = {
            id: diagnose(stamped, passages[id], lacking[id], self._ids, pairs)
            for id, stamped in page.items()
        }
        for id in store.misfiled(project, {id: c.write.keys for id, c in charts.items()}):
            charts[id].flaws.add("stale_keys")
        for id in self._unrevised([k for k in accepted if k.target in page]):
            charts[id].flaws.add("half_made_revision")
        for id, one in charts.items():
            self._vectors(one, passages[id])
            self._words.update(one.words)
            self.charts += [one] * bool(one.flaws)
            for kind in one.flaws:
                self._found[kind].append(id)

    def _unrevised(self, links: list[Link]) -> set[str]:
        """The notes that are superseded by a link, and do not know it."""
        waiting = {job.note for job in self._jobs if job.stage == "link"} if links else set()
        due = [k for k in links if k.type == "supersedes" and waiting.isdisjoint(k.ends)]
        if not due or self._found["damaged"]:
            return set()
        space, behind = UnitOfWork(View(self._store, Scope(self._project))), set()
        for link in due:
            if (before := space.note(link.target)) and before.current:
                revise_pair(space, link.source, link.target)
                if (after := space.note(link.target)) and not after.current:
                    behind.add(link.target)
        return behind

    def _vectors(self, one: NoteDiagnosis, passages: list[Passage]) -> None:
        vectors = [passage.vector for passage in passages if passage.position >= 0]
        id = one.write.entry.id
        if not (all(vectors) or Job(id, "embed") in self._jobs or Job(id, "index") in self._jobs):
            one.flaws.add("missing_vectors")
        if any(vector and len(vector) != self._vector_bytes for vector in vectors):
            one.flaws.add("misshapen_vectors")
            self.rest.clear_vectors = True

    def _word_counts(self) -> None:
        self._words.subtract(self._store.vocabulary(self._project))
        self.rest.word_counts = {key: lack for key, lack in self._words.items() if lack}
        # They are off by as much whatever is written meanwhile, unless that is another repair.
        done = self._store.state(self._project, _REPAIRS).get(_REPAIRS)
        self.rest.expected_state[_REPAIRS] = done
        self.rest.state[_REPAIRS] = str(int(done or 0) + 1)
        self._found["stale_word_counts"] += sorted(term for _, term in self.rest.word_counts)

    def _queue(self) -> None:
        jobs = self._jobs
        gone = [job for job in jobs if job.stage != "deliver" and job.note not in self._ids]
        stuck = [job for job in jobs if jobs[job] > LONGEST_HOLD_SECONDS and job not in gone]
        self.rest.finished, self.rest.queued = gone, stuck
        self._found["leftovers"] += [f"{job.stage} {job.note}" for job in gone]
        self._found["stuck_job"] += [f"{job.stage} {job.note}" for job in stuck]
