"""Taking a verdict back: by the undo log, or else by letting the judges have their say again."""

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
from fourfold.schema import link_reasons
from fourfold.text.words import terms
from fourfold.writing import undoing


def is_verdict(origin: Origin) -> bool:
    return AUTHORITY[origin] == AUTHORITY["person"]


@dataclass(slots=True)
class Retraction:
    """Each method says whether there was a verdict to take back."""

    space: UnitOfWork
    rejudged: set[str] = field(default_factory=set)
    """The notes that the local judge must read again."""

    def pair(self, a: Note, b: Note) -> bool:
        space = self.space
        ruled = tuple(link for link in space.between(a.id, b.id) if is_verdict(link.origin))
        if not ruled:
            return False
        if entry := undoing.take_back(space, undoing.pair_key((a.id, b.id)), Records(links=ruled)):
            # The verdict kept the judge from acting on an edit.
            self.rejudged |= {note.id for note in (a, b) if note.recorded > entry.at}
            return True
        for link in ruled:
            space.drop_link(link)
        # So that the dream or the correction that made the link does not make it again.
        for note, other in ((a, b), (b, a)):
            for revision in space.revisions(note.id):
                if revision.id == revision_id(note.id, other.id) and is_verdict(revision.judge):
                    space.put_revision(revision.but(undone=True))
        if judged := self._as_judged(a, b, ruled[0]):
            space.put_link(judged)
        else:
            self.rejudged |= {a.id, b.id}
        subjects.link_mentions(space, [a.id, b.id])
        return True

    def finding(self, finding: Finding) -> bool:
        if not is_verdict(finding.origin):
            return False
        key, ruled = undoing.record_key(finding.id), Records(findings=(finding,))
        if not undoing.take_back(self.space, key, ruled):
            self.space.release_finding(finding.note, finding.id)
        return True

    def revision(self, revision: Revision) -> bool:
        """The verdict that made it, or the one that undid it."""
        key, ruled = undoing.record_key(revision.id), Records(revisions=(revision,))
        if undoing.take_back(self.space, key, ruled):
            return True
        if revision.undone:
            self.space.put_revision(revision.but(undone=False))
        return revision.undone

    def _as_judged(self, a: Note, b: Note, ruled: Link) -> Link | None:
        """What is kept for tuning travels in an export, and has the local judge's confidence."""
        key = tuning.VERDICT + digest(sorted(ruled.ends))
        if (kept := self.space.stored_state(key)) is None:
            return None
        self.space.state[key] = None
        confidence, _ = json.loads(kept)
        sure = confidence >= thresholds.of_project(self.space.view).accept
        ends = link_reasons.typed(a, b)
        shared = dict.fromkeys(set(terms(a.text)) & set(terms(b.text)), 1.0)
        reason = link_reasons.quoting(ends[0], ends[1], shared)
        return link_reasons.link(
            ends, reason, "local", confidence, "accepted" if sure else "proposed"
        )
