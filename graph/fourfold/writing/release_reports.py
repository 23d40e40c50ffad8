"""Merges a tag and the forge's release of it into one note, whichever arrives first.

The tag gives the date and the commits. The forge gives its text and address, and says whether it is
a pre-release.
"""

from pydantic import JsonValue

from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.records import Version

#: The attribute that holds the time of the forge's last report.
_REPORTED_AT = "forge_reported"
_HEADING = "\n\nFrom its release:\n\n"
_FIELDS = ("ref", "title", "content", "at", "repo", "source", "url", "author", "citations")


def merge(draft: Draft, latest: Version | None) -> Draft | None:
    """Return the note's next version, or None unless a tag is among two reports."""
    if latest is None or latest.status == "retired":
        return None
    fields = {name: getattr(latest, name) for name in (*_FIELDS, "attributes", "changed")}
    stored = Draft(domain=draft.domain, kind=draft.kind, **fields)
    if is_reported(draft):
        if is_reported(stored):
            return None
        is_late = _time_of(draft) < str(stored.attributes.get(_REPORTED_AT, ""))
        return stored if is_late else _combine(stored, draft, _time_of(draft), _text_of(draft))
    if "commits" not in draft.attributes and "commits" in stored.attributes:
        return stored  # A shallow clone cannot list them.
    if is_reported(stored):
        return _combine(draft, stored, _time_of(stored), _text_of(stored))
    if reported_at := stored.attributes.get(_REPORTED_AT):
        return _combine(draft, stored, str(reported_at), stored.content.partition(_HEADING)[2])
    return draft


def _time_of(report: Draft) -> str:
    return when.isoformat() if (when := report.changed or report.at) else ""


def _text_of(report: Draft) -> str:
    """Return the forge's own words. A release that was deleted there has none."""
    withdrawn = report.status == "retired"
    return "" if withdrawn else report.content.removeprefix(report.title or "").strip()


def _combine(tag: Draft, report: Draft, reported_at: str, text: str) -> Draft:
    stated: dict[str, JsonValue] = {
        name: report.attributes[name]
        for name in ("service", "environment")
        if name in report.attributes
    }
    own = tag.content.partition(_HEADING)[0]
    return tag.model_copy(
        update={
            "content": own + (_HEADING + text if text else ""),
            "url": report.url or tag.url,
            "changed": max(filter(None, [tag.changed, report.changed]), default=None),
            "attributes": tag.attributes | stated | {_REPORTED_AT: reported_at},
        }
    )
