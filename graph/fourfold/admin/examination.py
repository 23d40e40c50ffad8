"""Checks a project's indexes, links, revisions and jobs against its notes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from fourfold.admin.flaws import Flaw, Kind
from fourfold.admin.note_diagnosis import NoteDiagnosis, diagnose
from fourfold.graph.indexing import needs_vector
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
from fourfold.text.sections import has_prose

#: A job that is held for longer is stuck. This is twice the LLM judge's longest pause, which is the
#: longest that anything asks for.
LONGEST_HOLD_SECONDS = 1_800
_PAGE = 500
_REPAIRS = "repairs"


class Examination:
    """Finds a project's flaws and prepares their repairs. It only reads.

    A write during the examination can look like a flaw, so confirm flaws on a snapshot.
    """

    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project
        self._found: dict[Kind, list[str]] = defaultdict(list)
        self.diagnoses: list[NoteDiagnosis] = []
        """The diagnoses of the notes that must be written again."""
        self.dangling_findings: list[str] = []
        """The ids of findings on notes that are gone."""
        self.project_repairs = Change()
        """The change that repairs word counts, vectors and jobs."""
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
        integrity = store.check_integrity(project)
        if integrity.damaged:
            found["damaged"] += integrity.damaged
            return
        found["dangling_link"] += integrity.dangling
        found["stale_word_index"] += integrity.misindexed
        found["leftovers"] += [f"{integrity.leftovers:,} parts"] * bool(integrity.leftovers)
        ids = store.ids(project)
        self._ids, self._jobs = set(ids), store.queued(project)
        model = store.state(project, "model").get("model")
        self._vector_bytes = 4 * len(Signature.model_validate_json(model).probe) if model else 0
        self._words: Counter[tuple[DomainName, str]] = Counter()
        for start in range(0, len(ids), _PAGE):
            self._check_notes(dict(self._read_entries(ids[start : start + _PAGE])))
        if not found["damaged"]:
            self._check_word_counts()
        for finding in store.findings(project, None):
            if not self._ids >= {finding.note, *finding.against}:
                self.dangling_findings.append(finding.id)
        found["dangling_finding"] += self.dangling_findings
        self._check_jobs()

    def _read_entries(self, ids: Sequence[str]) -> Iterator[tuple[str, Stamped]]:
        """Read entries, halving the list to single out any that are damaged."""
        try:
            found = self._store.entries(self._project, ids)
        except DamagedError:
            if len(ids) > 1:
                yield from self._read_entries(ids[: len(ids) // 2])
                yield from self._read_entries(ids[len(ids) // 2 :])
                return
            found = {}
        self._found["damaged"] += [f"note {id}" for id in ids if id not in found]
        yield from found.items()

    def _check_notes(self, page: dict[str, Stamped]) -> None:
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
        diagnoses = {
            id: diagnose(stamped, passages[id], lacking[id], self._ids, pairs)
            for id, stamped in page.items()
        }
        for id in store.find_wrong_keys(project, {id: c.write.keys for id, c in diagnoses.items()}):
            diagnoses[id].flaws.add("stale_keys")
        for id in self._missing_supersessions([k for k in accepted if k.target in page]):
            diagnoses[id].flaws.add("half_made_revision")
        for id, one in diagnoses.items():
            self._check_vectors(one, passages[id])
            self._words.update(one.words)
            self.diagnoses += [one] * bool(one.flaws)
            for kind in one.flaws:
                self._found[kind].append(id)

    def _missing_supersessions(self, links: list[Link]) -> set[str]:
        """Find notes that a link supersedes, but that lack the revision which says so."""
        waiting = {job.note for job in self._jobs if job.stage == "link"} if links else set()
        due = [k for k in links if k.type == "supersedes" and waiting.isdisjoint(k.ends)]
        if not due or self._found["damaged"]:
            return set()
        work, behind = UnitOfWork(View(self._store, Scope(self._project))), set()
        for link in due:
            if (before := work.note(link.target)) and before.current:
                revise_pair(work, link.source, link.target)
                if (after := work.note(link.target)) and not after.current:
                    behind.add(link.target)
        return behind

    def _check_vectors(self, one: NoteDiagnosis, passages: list[Passage]) -> None:
        vectors = [passage.vector for passage in passages if passage.position >= 0]
        latest = one.write.entry.latest
        # An ended passage of a file may be bare code, whatever the file is now.
        due = [
            p for p in passages if needs_vector(latest, p) and (not p.until or has_prose(p.text))
        ]
        id = one.write.entry.id
        if not (
            all(p.vector for p in due)
            or Job(id, "embed") in self._jobs
            or Job(id, "index") in self._jobs
        ):
            one.flaws.add("missing_vectors")
        if any(vector and len(vector) != self._vector_bytes for vector in vectors):
            one.flaws.add("misshapen_vectors")
            self.project_repairs.clear_vectors = True

    def _check_word_counts(self) -> None:
        self._words.subtract(self._store.vocabulary(self._project))
        self.project_repairs.word_counts = {key: lack for key, lack in self._words.items() if lack}
        # Ordinary writes do not alter the correction. Another repair does, so it makes this stale.
        done = self._store.state(self._project, _REPAIRS).get(_REPAIRS)
        self.project_repairs.expected_state[_REPAIRS] = done
        self.project_repairs.state[_REPAIRS] = str(int(done or 0) + 1)
        self._found["stale_word_counts"] += sorted(
            term for _, term in self.project_repairs.word_counts
        )

    def _check_jobs(self) -> None:
        jobs = self._jobs
        gone = [job for job in jobs if job.stage != "deliver" and job.note not in self._ids]
        stuck = [job for job in jobs if jobs[job] > LONGEST_HOLD_SECONDS and job not in gone]
        self.project_repairs.finished, self.project_repairs.queued = gone, stuck
        self._found["leftovers"] += [f"{job.stage} {job.note}" for job in gone]
        self._found["stuck_job"] += [f"{job.stage} {job.note}" for job in stuck]
