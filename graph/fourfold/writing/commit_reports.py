"""One commit from several sightings: git's own, a push, and the pull request that it closed.

The result is the same in whatever order they come, and however often.
"""

from pydantic import JsonValue

from fourfold.model.deliveries import is_reported
from fourfold.model.drafts import Draft
from fourfold.model.records import Version

#: When a forge saw it reach the default branch, which may be long after it was written.
LANDED = "landed"
#: The title and description of the pull request that it merged or squashed.
REQUEST_TEXT = "pull_request_text"
_FROM_FORGES = (LANDED, REQUEST_TEXT)
_HEADING = "\n\nFrom its pull request:\n\n"


def is_commit_report(draft: Draft, latest: Version | None) -> bool:
    """Whether a forge has had anything to say about the commit."""
    return is_reported(draft) or bool(latest and LANDED in latest.attributes)


def merged(draft: Draft, latest: Version | None) -> Draft:
    sightings = [_own(_as_draft(latest, draft)), _own(draft)] if latest else [_own(draft)]
    best = max(reversed(sightings), key=_richness)
    attributes: dict[str, JsonValue] = dict(best.attributes)
    for name in _FROM_FORGES:
        if values := [str(s.attributes[name]) for s in sightings if s.attributes.get(name)]:
            attributes[name] = max(values)
    for sighting in sightings:
        if REQUEST_TEXT in sighting.attributes and "pull_request" in sighting.attributes:
            attributes["pull_request"] = sighting.attributes["pull_request"]
    if LANDED in attributes:
        attributes.pop("branch", None)  # A clone that has not fetched yet cannot know.
    content = best.content + _inherited(best.content, attributes)
    url = max(sighting.url or "" for sighting in sightings) or None
    return best.model_copy(update={"attributes": attributes, "content": content, "url": url})


def _richness(sighting: Draft) -> int:
    """A push knows no parents, and a pull request neither the message nor the files."""
    return 2 if not is_reported(sighting) else 1 if "paths" in sighting.attributes else 0


def _as_draft(version: Version, like: Draft) -> Draft:
    kept = ("title", "content", "at", "repo", "source", "url", "author", "attributes", "citations")
    fields = {name: getattr(version, name) for name in kept}
    if version.source != "git" and not is_reported(version):
        # Somebody chose these. Git's are worked out from the words, and will be again.
        fields |= {"keywords": version.keywords, "tags": version.tags, "context": version.context}
    return Draft(domain=like.domain, kind=like.kind, ref=like.ref, **fields)


def _own(sighting: Draft) -> Draft:
    """Without what it has inherited."""
    text = str(sighting.attributes.get(REQUEST_TEXT, ""))
    message = sighting.content.rpartition(_HEADING)[0] if text else ""
    inherits = message and sighting.content == message + _inherited(message, sighting.attributes)
    return sighting.model_copy(update={"content": message}) if inherits else sighting


def _inherited(message: str, attributes: dict[str, JsonValue]) -> str:
    """The paragraphs of the pull request that the message does not repeat."""
    said = " ".join(message.split())
    paragraphs = str(attributes.get(REQUEST_TEXT, "")).replace(_HEADING, "\n\n").split("\n\n")
    new = [paragraph for paragraph in paragraphs if " ".join(paragraph.split()) not in said]
    return _HEADING + "\n\n".join(new) if new else ""
