"""From a draft to a version: checked, masked and constructed."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from pydantic import ValidationError

from fourfold.domains import DOMAINS
from fourfold.errors import InputError, explain
from fourfold.model.drafts import MAX_CONTENT, Draft
from fourfold.model.identity import digest, note_id
from fourfold.model.records import Version
from fourfold.text.mentions import read_name
from fourfold.text.pieces import clip
from fourfold.text.secrets import mask_value
from fourfold.text.words import as_prose, spellings, terms

_TITLE_CHARACTERS = 100
_KEYWORDS = 8
#: Keywords come from the opening of a long document, which says what it is about.
_KEYWORD_SPAN = 6_000


@dataclass(frozen=True, slots=True)
class Admitted:
    id: str
    kind: str
    draft: Draft
    fingerprint: str
    """Of what the source says, apart from when and by which way it came."""


def admit(draft: Draft) -> Admitted:
    kind = _kind(draft)
    _check_attributes(draft)
    draft = _masked(draft)
    said = draft.model_dump(exclude={"at", "changed", "source", "first_path", "kind", "url"})
    if not draft.path:
        del said["repo"], said["author"]  # A retry by a colleague is not an edit.
    return Admitted(note_id(draft, kind), kind, draft, digest(said))


def construct(
    admitted: Admitted, number: int, at: datetime, changed: datetime, now: datetime
) -> Version:
    """The caller's keywords, tags and context come first; the domain adds its own."""
    draft = admitted.draft
    shared = {name: getattr(draft, name) for name in Version.model_fields if hasattr(draft, name)}
    title = draft.title or clip(
        draft.content.strip().split("\n")[0].lstrip("# "), _TITLE_CHARACTERS
    )
    timing = {"version": number, "at": at, "changed": changed, "recorded": now}
    version = Version.model_validate(shared | timing | {"title": title})
    built = DOMAINS[draft.domain].construct(admitted.kind, version)
    return version.but(
        keywords=draft.keywords or _keywords(title, draft.content),
        tags=tuple(dict.fromkeys([*draft.tags, *built.tags])),
        context=draft.context or built.context,
    )


def _kind(draft: Draft) -> str:
    domain = DOMAINS[draft.domain]
    if draft.kind is None:
        has_sha = draft.domain == "code" and draft.ref and read_name(draft.ref).family == "sha"
        return "commit" if has_sha else domain.default_kind
    if draft.kind.lower() not in domain.kinds:
        raise InputError(
            f"kind: {draft.kind!r:.60} is not a kind of {domain.name}; "
            f"use one of {', '.join(domain.kinds)}"
        )
    return draft.kind.lower()


def _check_attributes(draft: Draft) -> None:
    for name, attribute in DOMAINS[draft.domain].attributes.items():
        value = draft.attributes.get(name)
        items = value if isinstance(value, list) else [value]
        if attribute.holds == "texts" and value and not all(isinstance(i, str) for i in items):
            raise InputError(f"attributes.{name}: give a string or a list of strings")
    try:
        size = len(json.dumps(draft.attributes, allow_nan=False, ensure_ascii=False).encode())
    except UnicodeEncodeError:
        raise InputError("attributes: a string is not valid Unicode") from None
    except ValueError:
        raise InputError("attributes: a number is not finite") from None
    if size > MAX_CONTENT:
        raise InputError(f"attributes: more than {MAX_CONTENT:,} bytes")


def _masked(draft: Draft) -> Draft:
    plain = draft.model_dump(mode="json", exclude_defaults=True)
    masked = mask_value(plain)
    try:
        return draft if masked == plain else Draft.model_validate(masked)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _keywords(title: str, content: str) -> tuple[str, ...]:
    text = as_prose(f"{title}\n{title}\n{content[:_KEYWORD_SPAN]}")
    words = spellings(text)
    counts = Counter(term for term in terms(text) if len(term) > 2 and not term.isdigit())
    return tuple(words[term].lower() for term, _ in counts.most_common(_KEYWORDS))
