"""Correcting what the local judge made: by hand, by tuning, or by an LLM."""

from collections.abc import Sequence
from typing import Self

from fourfold.errors import InputError
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges import tuning
from fourfold.linking.judges.llm import backlog
from fourfold.linking.judges.llm.refining import Refiner
from fourfold.memory.context import MemoryContext, Progress, Reviewer
from fourfold.model.records import Finding, Link, Revision
from fourfold.model.replies import (
    Estimate,
    Records,
    Tuning,
)
from fourfold.model.vocabulary import FindingState, LinkType
from fourfold.retrieval import details
from fourfold.stores.interface import ALL
from fourfold.writing import verdicts


class Judging(MemoryContext):
    def undo(self, revision: str) -> Revision:
        """Take a revision back, by its id or a prefix of it. No judge will make it again."""
        return self._verdicts("person", self._home_of_revision(revision)).undo(revision)

    def take_back(self, name: str, other: str | None = None) -> Records:
        """Take back the last verdict on two notes, or on a finding, a blocker or a revision.

        The links, revisions, findings and statuses that followed from it return to what they were.
        Returns the records that are back.
        """
        home = self._home_of_revision(name) if other is None else self._home_of(name)
        ruling = self._verdicts("person", home)
        restored = ruling.take_back(name, other)
        home._pipeline.link(ruling.queued)
        return restored

    def link(
        self,
        source: str,
        target: str,
        *,
        accept: bool = True,
        type: LinkType | None = None,
        reason: str = "",
        by: Reviewer = "person",
    ) -> Link:
        """Accept, add, retype or reject the link between two notes. No judge overrules this."""
        return self._verdicts(by, self._home_of(source)).link(source, target, accept, type, reason)

    def revise(
        self, note: str, context: str, *, evidence: Sequence[str] = (), by: Reviewer = "person"
    ) -> Revision:
        """Add a line to a note's context."""
        return self._verdicts(by, self._home_of(note)).revise(note, context, evidence)

    def settle(self, finding: str, state: FindingState, *, by: Reviewer = "person") -> Finding:
        """Resolve, dismiss or reopen a finding, by its id or a prefix of it.

        Reopening takes back what settled it, so it stays open only while its cause stands.
        """
        return self._verdicts(by, self).settle(finding, state)

    def tune(self, *, apply: bool = True) -> Tuning:
        """Fit the threshold for accepting a link to this project's verdicts, if that helps.

        Follow it with `catch_up`.
        """
        self._must_see_all("tuning")
        if apply:
            self._must_write()
        return tuning.tune(self._view(), apply=apply)

    def untune(self) -> float | None:
        """Undo the last `tune`, and return the threshold restored. Follow it with `catch_up`."""
        self._must_see_all("tuning")
        self._must_write()
        return tuning.untune(self._view())

    def refine(
        self, progress: Progress | None = None, *, everything: bool = False, wait: bool = True
    ) -> list[str]:
        """Let the LLM judge the notes that await it, and return what the user should be told.

        `everything` first queues every note, such as those from before there was an LLM. With
        `wait` it tries at once, and sits out a short rate limit. Without, as suits a server's
        loop, it does nothing while the judge is backing off.
        """
        refiner = Refiner(self._store, self._project, self._chosen_llm(), self._clock)
        if everything:
            refiner.start_over()
        return refiner.drain(progress, wait)

    def estimate(self, *, everything: bool = False) -> Estimate:
        """What `refine` would spend. It calls no model."""
        return backlog.estimate(self._store, self._project, self._chosen_llm(), everything)

    def _chosen_llm(self) -> LLM:
        if self._llm is None:
            raise InputError("no LLM is set: name a litellm model in FOURFOLD_LLM, or pass `llm`")
        return self._llm

    def _home_of_revision(self, name: str) -> Self:
        """The project that has a revision with this id, or a note of this name."""
        for other in self._alongside():
            if any(r.id.startswith(name) for r in details.revisions(other._view(), None, ALL)):
                return other
        return self._home_of(name)

    def _verdicts(self, by: Reviewer, home: MemoryContext) -> verdicts.Verdicts:
        if by not in ("agent", "person"):
            raise InputError("by: give agent or person")
        self._must_write()
        return verdicts.Verdicts(home._view, by, self._clock(), self._repo)
