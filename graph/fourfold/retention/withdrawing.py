"""Erasing tracker text that has become restricted. Unlike a purge, it leaves no tombstone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from pydantic import TypeAdapter

from fourfold.errors import validating
from fourfold.model import visibility
from fourfold.model.deliveries import Delivery
from fourfold.model.drafts import Draft
from fourfold.model.entries import Entry
from fourfold.model.records import Version
from fourfold.model.scope import Scope
from fourfold.model.visibility import REPORTS, UNZONED, ZONED, Visibility, VisibilityReport
from fourfold.retention.purge_plan import PurgePlan
from fourfold.schema import keys
from fourfold.stores.interface import Store
from fourfold.stores.paging import versions_of
from fourfold.stores.records import ALL, Change
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.mentions import read_name
from fourfold.writing import restrictions
from fourfold.writing.inbox.queue import DELIVERY_PREFIX
from fourfold.writing.intake import BATCH_SIZE, Intake, with_version
from fourfold.writing.validation import ValidDraft

_REPORTS = TypeAdapter(list[VisibilityReport])


def validate_and_withdraw(
    store: Store, project: str, drafts: Iterable[Draft], validate: Callable[[Draft], ValidDraft]
) -> Iterator[ValidDraft]:
    """Validate drafts in batches.

    Before yielding a batch, apply the restrictions that it reports.
    """
    remaining = iter(drafts)
    while batch := list(islice(remaining, BATCH_SIZE)):
        valid = [validate(_without_reports(draft)) for draft in batch]
        pairs = zip(batch, valid, strict=True)
        withdraw(
            store, project, [report for pair in pairs for report in _visibility_reports(*pair)]
        )
        yield from valid


def withdraw(store: Store, project: str, reports: Sequence[Visibility]) -> int:
    """Store visibility reports and erase what they restrict. Returns the number of notes erased.

    Calling it again finishes a call that was interrupted.
    """
    known = restrictions.store_reports(store, project, reports)
    restricted = _restricted_notes(store, project, known) if known else []
    if not restricted:
        return 0
    restrictions.store_reports(store, project, [*_withdrawal_reports(known, restricted)])
    first = retry_on_conflict(
        partial(_erase, store, project, [entry for entry, _ in restricted], None)
    )
    # Scan a second time, because a judge may have quoted a note during the first scan. Once the
    # note is erased, none can.
    retry_on_conflict(partial(_erase, store, project, [entry for entry, _ in restricted], first))
    retry_on_conflict(partial(_keep_later_versions, store, project, known, restricted))
    store.scrub()
    return len(restricted)


def _without_reports(draft: Draft) -> Draft:
    if REPORTS not in draft.attributes:
        return draft
    attributes = {name: value for name, value in draft.attributes.items() if name != REPORTS}
    return draft.model_copy(update={"attributes": attributes})


def _visibility_reports(given: Draft, valid: ValidDraft) -> Iterator[Visibility]:
    draft = valid.draft
    if REPORTS not in given.attributes or not restrictions.may_be_restricted(draft):
        return
    with validating():
        reports = _REPORTS.validate_python(given.attributes[REPORTS])
    for report in reports:
        key = {
            "ticket": visibility.ticket_key(draft),
            "note": visibility.note_key(valid.id),
            "wording": visibility.wording_key(draft, report.wording),
        }[report.about]
        clock = (ZONED if report.zoned else UNZONED) if report.at else f"file {draft.path}"
        if key and (at := report.at or draft.changed):
            times = {"restricted" if report.restricted else "public": {clock: at}}
            yield Visibility.model_validate({"key": key} | times)


RestrictedNotes = Sequence[tuple[Entry, list[Version]]]


def _restricted_notes(
    store: Store, project: str, known: Mapping[str, Visibility]
) -> RestrictedNotes:
    """Return the shared notes that have a restricted version, each with all its versions."""
    names = [read_name(ref) for key in known if (ref := visibility.ticket_ref(key))]
    spellings = [spelling for name in names for spelling in keys.index_spellings(name)]
    sought = {key(spelling) for spelling in spellings for key in (keys.named_key, keys.cites_key)}
    ids = {id for found in store.lookup(Scope(project), sought, ALL).values() for id in found}
    ids |= {key.removeprefix(visibility.note_key("")) for key in known}
    entries = [s.entry for s in store.entries(project, ids).values() if s.entry.owner is None]
    versions = versions_of(store, project, entries)
    return [
        (entry, versions[entry.id])
        for entry in entries
        if any(visibility.hiding_keys(known, entry.id, version) for version in versions[entry.id])
    ]


def _withdrawal_reports(
    known: Mapping[str, Visibility], restricted: RestrictedNotes
) -> Iterator[Visibility]:
    """Yield reports that record which notes each restriction erases."""
    taken = defaultdict(set)
    for entry, versions in restricted:
        for version in versions:
            for key in visibility.hiding_keys(known, entry.id, version):
                taken[key].add(entry.id)
                if key == visibility.note_key(entry.id) and visibility.is_comment(version):
                    # Restrict its wording too: an old CSV file has the comment's text but not its
                    # id.
                    wording_key = visibility.wording_key(
                        version, visibility.wording_hash(version.content)
                    )
                    yield known[key].but(key=wording_key, withdrawn=())
    yield from (Visibility(key=key, withdrawn=tuple(ids)) for key, ids in taken.items())


def _erase(
    store: Store, project: str, entries: Sequence[Entry], earlier: PurgePlan | None
) -> PurgePlan:
    change = Change(erased={entry.id: entry.latest.recorded for entry in entries})
    change.may_return = frozenset(change.erased)
    plan = PurgePlan(store, project, None, change)
    plan.plan(earlier)
    # Keep the waiting deliveries. One may lift the restriction, or be a push that names the ticket.
    # Each is checked like any other when it is read, and deleted then.
    for key, value in store.state(project, DELIVERY_PREFIX).items():
        if Delivery.model_validate_json(value).error is None:
            change.state.pop(key, None)
    change.finished = [job for job in change.finished if DELIVERY_PREFIX + job.note in change.state]
    store.commit(project, change)
    return plan


def _keep_later_versions(
    store: Store, project: str, known: Mapping[str, Visibility], restricted: RestrictedNotes
) -> None:
    """Store again the versions that were written after a restriction was lifted.

    This matters when the restriction's report arrives late.
    """
    intake = Intake(store, project, [entry.id for entry, _ in restricted])
    for old, versions in restricted:
        later = [
            (version, edition.fingerprint)
            for edition, version in zip(old.editions, versions, strict=True)
            if not visibility.hiding_keys(known, old.id, version)
        ]
        for version, fingerprint in later:
            entry = intake.entries.get(old.id)
            entry = entry or Entry.begun(old.id, old.domain, old.kind, None, version)
            version = version.but(version=len(entry.editions) + 1)
            intake.put(with_version(entry.but(life=old.life), version, fingerprint), [version])
    intake.commit()
