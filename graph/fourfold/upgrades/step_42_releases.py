"""Gives each release that a webhook reported the id of its tag, so that the two are one note."""

from datetime import datetime

from fourfold.joining.moving import move_notes
from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.entries import Entry
from fourfold.model.identity import note_id
from fourfold.model.records import Version
from fourfold.model.releases import RELEASE_TAG
from fourfold.schema.domains.infrastructure import release_tags
from fourfold.stores.interface import Store
from fourfold.stores.paging import pages

_REFS = ("github-release-", "gitlab-release-")


def apply(store: Store, project: str, now: datetime) -> None:
    ids = {
        stamped.entry.id: _new_id(stamped.entry.latest)
        for page in pages(store, project, store.ids(project))
        for stamped in page
        if _is_untagged_release(stamped.entry)
    }
    if ids:
        move_notes(store, project, ids, _with_tag, now)


def _is_untagged_release(entry: Entry) -> bool:
    version = entry.latest
    from_forge = is_reported(version) and (version.ref or "").startswith(_REFS)
    named = bool(version.repo and version.strings("version"))
    return from_forge and named and not entry.owner and RELEASE_TAG not in version.attributes


def _new_id(version: Version) -> str:
    attributes = _with_tag(version, "deploy").attributes
    draft = Draft(domain="infrastructure", content="-", repo=version.repo, attributes=attributes)
    return note_id(draft, "deploy")


def _with_tag(version: Version, kind: str) -> Version:
    tag = next(iter(version.strings("version")), "")
    tagged = version.but(attributes=version.attributes | {RELEASE_TAG: tag})
    return tagged.but(tags=(*tagged.tags, *release_tags(tagged)))
