"""Validates and masks a draft, and builds a note's version from it."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue

from fourfold.errors import InputError, validating
from fourfold.model import source_lines
from fourfold.model.drafts import MAX_CONTENT, MAX_DEPTH, Draft
from fourfold.model.identity import digest, normalise_content, note_id
from fourfold.model.records import Version
from fourfold.model.vocabulary import ASIDE_KINDS
from fourfold.schema.domains import DOMAINS
from fourfold.text.mentions import read_name
from fourfold.text.pieces import clip
from fourfold.text.secrets.records import RecordMasker
from fourfold.text.words import as_prose, spellings, terms

_TITLE_CHARACTERS = 100
_KEYWORDS = 8
#: Keywords come from the opening of a long document, which says what it is about.
_KEYWORD_SPAN = 6_000
_CONTAINERS = (dict, list)


@dataclass(frozen=True, slots=True)
class ValidDraft:
    id: str
    kind: str
    draft: Draft
    fingerprint: str
    """A digest of what the source says. It ignores when and by which route the draft arrived."""


def validate_draft(draft: Draft) -> ValidDraft:
    """Check a draft, mask its secrets, and compute its id. Raises InputError if it is invalid."""
    kind = _validated_kind(draft)
    _check_attributes(draft)
    draft = _mask_draft(draft)
    fields = draft.model_dump(
        exclude={"at", "changed", "source", "first_path", "kind", "url", "original"}
    )
    if fields.get("part") is None:
        fields.pop("part", None)  # This keeps fingerprints that were stored without a part valid.
    fields["attributes"].pop(source_lines.ATTRIBUTE, None)  # Text that only moved is no edit.
    fields["content"] = normalise_content(draft.content)
    if not draft.path:
        del fields["repo"], fields["author"]  # A retry by a colleague is not an edit.
    return ValidDraft(note_id(draft, kind), kind, draft, digest(fields))


def build_version(
    valid: ValidDraft, number: int, at: datetime, changed: datetime, now: datetime
) -> Version:
    """Build a version from a draft.

    The draft's own keywords, tags and context come first, and its domain adds more.
    """
    draft = valid.draft
    shared = {name: getattr(draft, name) for name in Version.model_fields if hasattr(draft, name)}
    title = draft.title or _default_title(draft.content)
    timing = {"version": number, "at": at, "changed": changed, "recorded": now}
    version = Version.model_validate(shared | timing | {"title": title})
    built = DOMAINS[draft.domain].construct(valid.kind, version)
    return version.but(
        keywords=draft.keywords or _default_keywords(title, draft.content),
        tags=tuple(dict.fromkeys([*draft.tags, *built.tags])),
        context=draft.context or built.context,
    )


def stored_size(name: str, value: JsonValue, depth: int = MAX_DEPTH) -> int:
    """Return a JSON value's size in bytes. Raises InputError if a store could not read it back."""
    level = [value]
    for _ in range(depth + 1):
        lists = [
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, _CONTAINERS)
        ]
        level = [item for items in lists for item in items]
    if level:
        raise InputError(f"{name}: nested more than {depth} deep")
    try:
        return len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())
    except UnicodeEncodeError:
        raise InputError(f"{name}: a string is not valid Unicode") from None
    except ValueError:
        raise InputError(f"{name}: a number is not finite") from None


def _default_title(content: str) -> str:
    """Make a title from the first line that has a letter or a digit."""
    lines = content.strip().splitlines()
    first = next((line for line in lines if any(map(str.isalnum, line))), None)
    return clip(first.lstrip("# \ufeff") if first else lines[0], _TITLE_CHARACTERS)


def _validated_kind(draft: Draft) -> str:
    domain = DOMAINS[draft.domain]
    if draft.kind is None:
        has_sha = draft.domain == "code" and draft.ref and read_name(draft.ref).family == "sha"
        return "commit" if has_sha else domain.default_kind
    if draft.kind.lower() not in domain.kinds + ASIDE_KINDS:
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
    if stored_size("attributes", draft.attributes) > MAX_CONTENT:
        raise InputError(f"attributes: more than {MAX_CONTENT:,} bytes")


def _mask_draft(draft: Draft) -> Draft:
    plain = draft.model_dump(mode="json", exclude_defaults=True)
    masked = RecordMasker().mask_note("", plain)
    with validating():
        return draft if masked == plain else Draft.model_validate(masked)


def _default_keywords(title: str, content: str) -> tuple[str, ...]:
    text = as_prose(f"{title}\n{title}\n{content[:_KEYWORD_SPAN]}")
    words = spellings(text)
    counts = Counter(term for term in terms(text) if len(term) > 2 and not term.isdigit())
    return tuple(words[term].lower() for term, _ in counts.most_common(_KEYWORDS))
