"""Decides how a draft from a webhook event combines with the note that is already stored."""

from datetime import datetime

from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.entries import Entry
from fourfold.model.records import Version
from fourfold.model.releases import release_tag
from fourfold.model.timeline import steps_of
from fourfold.model.vocabulary import PAST
from fourfold.writing import commit_reports, incidents, release_reports
from fourfold.writing.validation import ValidDraft, build_version


def merge(valid: ValidDraft, latest: Version | None) -> Draft | None:
    """Merge a partial report of a commit or an incident into its note. None for any other draft."""
    draft = valid.draft
    if valid.kind == "commit" and commit_reports.is_commit_report(draft, latest):
        return commit_reports.merge(draft, latest)
    if valid.kind == "incident" and is_reported(draft) and steps_of(draft):
        return incidents.merge(draft, latest)
    if valid.kind == "deploy" and release_tag(draft):
        return release_reports.merge(draft, latest)
    return None


def merged_version_time(entry: Entry, merged: ValidDraft) -> datetime | None:
    """Return the time of a merged draft's version, or None if it adds nothing.

    It includes everything in the latest version, so it never comes before that one.
    """
    draft, latest = merged.draft, entry.latest
    same = entry.editions[-1].fingerprint == merged.fingerprint and draft.at in (None, latest.at)
    return None if same else max(draft.changed or latest.changed, latest.changed)


def can_be_withdrawn(valid: ValidDraft) -> bool:
    return valid.kind in ("requirement", "feedback", "review", "deploy")


def stays_withdrawn(valid: ValidDraft, published: datetime) -> bool:
    """Whether a deleted release stays retired.

    Its events may be dated by their arrival, so only a later publication restores it.
    """
    return valid.kind == "deploy" and (valid.draft.at or published) <= published


def wins_tie(valid: ValidDraft, entry: Entry) -> bool:
    """Whether a draft replaces a version that has the same timestamp.

    Forges count in seconds, and a ticket is often opened and labelled within one. The fuller
    version is taken to be the later, and a copy from a file wins over one from an event.
    """
    latest = entry.latest
    candidate = build_version(valid, 0, latest.at, latest.changed, latest.recorded)
    ours = *_fullness(candidate), valid.fingerprint
    return is_reported(latest) and ours > (*_fullness(latest), entry.editions[-1].fingerprint)


def _fullness(version: Version) -> tuple[bool, int]:
    return version.status in PAST, len(f"{version.content}{version.tags}{version.attributes}")
