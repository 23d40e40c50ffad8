"""Takes back a verdict, from the undo log if possible, or else by having the notes judged again."""

import json
from dataclasses import dataclass, field

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges import thresholds, tuning
from fourfold.model.identity import digest
from fourfold.model.records import Finding, Link, Note, Revision
from fourfold.model.replies import Records
from fourfold.model.vocabulary import AUTHORITY, Origin
from fourfold.rules import subjects
from fourfold.rules.revisions import revision_id
from fourfold.schema import link_building
from fourfold.text.words import terms
from fourfold.writing import undo_log, verdict_history


def is_verdict(origin: Origin) -> bool:
    return AUTHORITY[origin] == AUTHORITY["person"]


@dataclass(slots=True)
class Retraction:
    """Takes back verdicts within one unit of work.

    Each method returns whether there was a verdict to take back.
    """

    work: UnitOfWork
    rejudged: set[str] = field(default_factory=set)
    """The notes that the local judge must read again."""

    def retract_links(self, a: Note, b: Note) -> bool:
        work = self.work
        ruled = tuple(link for link in work.between(a.id, b.id) if is_verdict(link.origin))
        if not ruled:
            return False
        if entry := self._restore(verdict_history.pair_id((a.id, b.id)), Records(links=ruled)):
            # A note that was edited after the verdict was never judged in its new form.
            self.rejudged |= {note.id for note in (a, b) if note.recorded > entry.at}
            return True
        for link in ruled:
            work.drop_link(link)
        # Mark the revisions as undone, so that the dream or correction that made the link does not
        # make it again.
        for note, other in ((a, b), (b, a)):
            for revision in work.revisions(note.id):
                if revision.id == revision_id(note.id, other.id) and is_verdict(revision.judge):
                    work.put_revision(revision.but(undone=True))
        if judged := self._local_judge_link(a, b, ruled[0]):
            work.put_link(judged)
        else:
            self.rejudged |= {a.id, b.id}
        subjects.link_mentions(work, [a.id, b.id])
        return True

    def retract_finding(self, finding: Finding) -> bool:
        if not is_verdict(finding.origin):
            return False
        if not self._restore(finding.id, Records(findings=(finding,))):
            self.work.release_finding(finding.note, finding.id)
        return True

    def retract_revision(self, revision: Revision) -> bool:
        """Take back the verdict that made a revision, or the one that undid it."""
        if self._restore(revision.id, Records(revisions=(revision,))):
            return True
        if revision.undone:
            self.work.put_revision(revision.but(undone=False))
        return revision.undone

    def _restore(self, thing: str, ruled: Records) -> undo_log.UndoEntry | None:
        verdict_history.mark_taken_back(self.work, thing)
        return undo_log.take_back(self.work, thing, ruled)

    def _local_judge_link(self, a: Note, b: Note, ruled: Link) -> Link | None:
        """Rebuild the local judge's link from the confidence that was saved for tuning.

        Unlike the undo log, that value is included in exports.
        """
        key = tuning.VERDICT + digest(sorted(ruled.ends))
        if (kept := self.work.stored_state(key)) is None:
            return None
        self.work.state[key] = None
        confidence, _ = json.loads(kept)
        sure = confidence >= thresholds.of_project(self.work.view).accept
        ends = link_building.default_link_ends(a, b)
        shared = dict.fromkeys(set(terms(a.text)) & set(terms(b.text)), 1.0)
        reason = link_building.similarity_reason(ends[0], ends[1], shared)
        return link_building.make_link(
            ends, reason, "local", confidence, "accepted" if sure else "proposed"
        )
