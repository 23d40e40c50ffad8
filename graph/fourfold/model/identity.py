"""Note ids, computed so that every clone and every source gives a note the same one."""

import hashlib
import json

from fourfold.model.drafts import Draft
from fourfold.model.kinds import KINDS
from fourfold.model.releases import release_tag
from fourfold.text.mentions import read_name


def digest(*parts: object) -> str:
    """Return a 64-bit hash of some values, in hex.

    The chance of a collision among a million notes is one in thirty million.
    """
    spelled = json.dumps(parts, sort_keys=True, default=str, separators=(",", ":"))
    return hashlib.sha256(spelled.encode()).hexdigest()[:16]


def note_id(draft: Draft, kind: str) -> str:
    """Return a draft's id: a hash of its domain, kind, source and, if private, its author."""
    return digest(
        draft.domain, kind, _source_key(draft, kind), draft.author if draft.private else None
    )


def normalise_content(content: str) -> str:
    """Return content without the line endings and outer whitespace that Windows or a pipe adds."""
    return content.replace("\r\n", "\n").strip()


def _source_key(draft: Draft, kind: str) -> tuple[str | None, ...]:
    """Return what identifies a draft's source: a tag, a file, a sha, a ref, or else its content."""
    if kind == "deploy" and (tag := release_tag(draft)):
        return "release", draft.repo, tag
    name = read_name(draft.ref) if draft.ref else None
    path = None if draft.tracked else draft.first_path or draft.path
    if path and draft.part:
        return "file", draft.repo, path, draft.part
    if name and name.family == "sha":
        return "sha", name.value
    if path:
        return "file", draft.repo, path
    if name:
        return name.family, None if name.family == "ref" else draft.repo, name.value
    # "Looks good" in one review is not an edit of "Looks good" in another.
    thread = [str(draft.attributes["thread"])] if draft.attributes.get("thread") else []
    if thread and draft.part:
        return "thread", *thread, draft.part
    # Nor is this week's "Deployed to production" an edit of last week's.
    when = [draft.at.isoformat()] if draft.at and KINDS[kind].is_event else []
    return "content", draft.title, normalise_content(draft.content), *thread, *when
