"""How what an event reports meets the note that is already there."""

from datetime import datetime

from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.entries import Entry
from fourfold.model.records import Version
from fourfold.model.timeline import steps_of
from fourfold.model.vocabulary import PAST
from fourfold.writing import commit_reports, incidents
from fourfold.writing.validation import ValidDraft, construct


def merged(admitted: ValidDraft, latest: Version | None) -> Draft | None:
    """The whole note, where the draft is one part of it."""
    draft = admitted.draft
    if admitted.kind == "commit" and commit_reports.is_commit_report(draft, latest):
        return commit_reports.merged(draft, latest)
    if admitted.kind == "incident" and is_reported(draft) and steps_of(draft):
        return incidents.merged(draft, latest)
    return None


def when_merged(entry: Entry, whole: ValidDraft) -> datetime | None:
    """It holds all that the latest version does, and so comes after it. None if it adds nothing."""
    draft, latest = whole.draft, entry.latest
    same = entry.editions[-1].fingerprint == whole.fingerprint and draft.at in (None, latest.at)
    return None if same else max(draft.changed or latest.changed, latest.changed)


def can_be_withdrawn(admitted: ValidDraft) -> bool:
    return admitted.kind in ("requirement", "feedback", "review", "deploy")


def stays_withdrawn(admitted: ValidDraft, published: datetime) -> bool:
    """A release's events may be dated by their arrival, so only a new publication revives it."""
    return admitted.kind == "deploy" and (admitted.draft.at or published) <= published


def wins_tie(admitted: ValidDraft, entry: Entry) -> bool:
    """Forges count in seconds, in which a ticket is often both opened and labelled. The fuller
    of the two is taken to be the later, and a file's copy beats an event's."""
    latest = entry.latest
    rival = construct(admitted, 0, latest.at, latest.changed, latest.recorded)
    ours = *_fullness(rival), admitted.fingerprint
    return is_reported(latest) and ours > (*_fullness(latest), entry.editions[-1].fingerprint)


def _fullness(version: Version) -> tuple[bool, int]:
    return version.status in PAST, len(f"{version.content}{version.tags}{version.attributes}")
