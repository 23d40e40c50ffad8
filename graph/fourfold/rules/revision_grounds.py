"""Decides whether later evidence changes what a linked note means, and in which way.

Being about the same file or service is not enough. The evidence must undo the note in part, fix
it, change a value that it states, or find it to be a cause.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fourfold.model.records import Link, Note
from fourfold.model.releases import release_tag
from fourfold.model.visibility import is_comment
from fourfold.schema.link_building import full_text
from fourfold.text.feedback import asks_for_nothing, find_demand
from fourfold.text.hedges import plain_matches
from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.pieces import sentences
from fourfold.text.quantities import quantities
from fourfold.text.words import terms

_AMENDS = re.compile(r"amend|super[sc]ed|complement|refine|extend|revis|overrid|replac|updat", re.I)
_UNDOES = re.compile(r"\b(?:revert|undo|undid|back(?:s|ed|ing)? out|roll\w* ?back)", re.I)
_FAULTS = re.compile(
    r"\b(?:regress\w*|broke\w*|breaks?|bugs?|caus(?:ed|es|ing)|mistake\w*|accident\w*|oversight"
    r"|(?:fix(?:es|ed|ing|up)?)(?::| up| for| to)? (?:commit )?[0-9a-f]{7}\w*"
    r"|forgot\w*|missed|overlooked|incorrect\w*|wrong\w*|erroneous\w*|inadvertent\w*)\b",
    re.IGNORECASE,
)
_CHANGES_VALUE = re.compile(
    r"\b(?:now|no longer|instead of|raise[ds]?|lower(?:ed|s)?|increase[ds]?|decrease[ds]?"
    r"|reduce[ds]?|double[ds]?|halve[ds]?|resize[ds]?|(?:dis|en)able[ds]?|scale[ds]? (?:up|down|to)"
    r"|(?:turn|switch)(?:ed|s)? (?:on|off|to)|(?:set|changed?|cut|moved?) (?:\S+ ){0,4}to"
    r"|from \S+(?: \S+)? to)\b",
    re.IGNORECASE,
)
#: A setting whose value is a figure or a switch. Another name or path is often another thing.
_SETTING = re.compile(
    r"(?<![\w.-])([a-z_][\w.-]{0,80})\"? ?[=:] ?\"?"
    r"([-* /]{0,9}\d[\w.:/*-]{0,40}|(?:true|false|on|off)\b)",
    re.IGNORECASE,
)
#: These say that a decision adjusts the one that it is linked to, even if it does not cite it.
_ADJUSTS = LazyPattern(r"\b(?:amend(?:s|ed|ment)|addendum|revisit(?:s|ed|ing)|refines)\b", re.I)
_SCOPE = re.compile(r"^\W*[a-z]+\((?P<scope>[^)]+)\)!?:", re.IGNORECASE)
#: Nearly every fix has one of these words, so they do not show what it is about.
_ABOUT_ANY_FIX = frozenset(terms("fix bug add use update remove make test error ci build docs"))
#: How many words a fix or a new value must share with the older note. Any two changes to one file
#: or service are likely to share one.
_SHARED_WORDS = 2
#: A fix says what was wrong in its title, or in the sentence after it.
_FIX_CHARACTERS = 160


@dataclass(frozen=True, slots=True)
class Ground:
    """Why a note is revised."""

    label: str = ""
    """The first words of the revision. If empty, the trigger's label is used."""
    quote: str = ""
    """The evidence's words about the note. If empty, the evidence is summed up."""


def find_ground(note: Note, evidence: Note, links: Sequence[Link]) -> Ground | None:
    """Return the ground on which evidence revises a note, given their accepted links."""
    if any(link.type == "supersedes" for link in links):
        return None
    if evidence.at == note.at and evidence.kind == note.kind:
        return None
    if evidence.kind == "feedback" and evidence.status == "retired":
        return None  # A comment that its author deleted.
    # A kind that a project declares for itself has no rule, and revises as its trigger says.
    rule = _RULES.get(evidence.kind)
    ground = rule(note, evidence, links) if rule else Ground()
    has_verdict = any(link.origin in ("agent", "person") for link in links)
    needs_cause = evidence.kind == "incident" and note.domain == "code"
    return ground or (Ground() if has_verdict and not needs_cause else None)


def _own_words(evidence: Note, links: Sequence[Link]) -> str:
    """Return the words with which the evidence names the note, as its links quote them."""
    stated = (k for k in links if k.origin == "reference" and k.source == evidence.id)
    return " ".join(link.reason.partition("“")[2].rpartition("”")[0] for link in stated).strip()


def _by_decision(note: Note, decision: Note, links: Sequence[Link]) -> Ground | None:
    amends = any(link.origin == "reference" and _AMENDS.search(link.reason) for link in links)
    adjusts = not decision.path and any(plain_matches(full_text(decision), _ADJUSTS))
    return Ground() if amends or adjusts else None


def _by_commit(note: Note, commit: Note, links: Sequence[Link]) -> Ground | None:
    # A module's note follows its file, and a merge only repeats what its commits say.
    if note.kind != "commit" or commit.attributes.get("merge"):
        return None
    said = _own_words(commit, links)
    if is_mainline_of_revert(commit, note):
        return None
    # The title of a revert's revert still names what was reverted first.
    if _UNDOES.search(said) and len(_UNDOES.findall(commit.title)) < 2:
        in_part = re.search(r"\bpart", f"{commit.title} {said}", re.IGNORECASE)
        return Ground("Partly reverted by" if in_part else "Undone by")
    if _FAULTS.search(said):
        return Ground("Found to be at fault by")
    return Ground("Fixed by") if _fixes(commit, note) else None


def is_mainline_of_revert(revert: Note, commit: Note) -> bool:
    """Return whether git names a commit only as the parent that a reverted merge was made on."""
    return bool(commit.ref) and f"changes made to {commit.ref}" in " ".join(revert.content.split())


def _fixes(fix: Note, change: Note) -> bool:
    """Return whether a commit is a fix to files of a change, and names the same subject."""
    files = set(fix.strings("paths"))
    # Two fixes in a row are mostly one chore done twice.
    if "fix" not in fix.tags or "revert" in fix.tags or "fix" in change.tags:
        return False
    if not files or not files <= set(change.strings("paths")):
        return False
    ours, theirs = (_SCOPE.match(note.title) for note in (fix, change))
    if ours and theirs and ours["scope"] == theirs["scope"] and "feature" in change.tags:
        return True
    shared = set(terms(full_text(fix)[:_FIX_CHARACTERS])) & set(terms(change.title))
    return len(shared.difference(_ABOUT_ANY_FIX, *map(terms, files))) >= _SHARED_WORDS


def _by_change(note: Note, change: Note, links: Sequence[Link]) -> Ground | None:
    """Return the ground on which a deploy or a config change revises an infrastructure note."""
    # A file changes by its own versions, and a release's notes are about the code in it.
    if change.path or release_tag(change) or change.source == "git":
        return None
    if note.kind == "incident":
        return Ground("Answered by") if _own_words(change, links) else None
    said = sentences(full_text(change))
    if note.kind == "deploy":
        return Ground("Rolled back by") if any(map(_UNDOES.search, said)) else None
    services = _services(note)
    same_service = not services.isdisjoint(_services(change))
    # A file holds many settings, so the service alone does not show that one of them changed.
    is_same_thing = bool(_own_words(change, links)) or (same_service and not note.path)
    words = set(terms(note.text)).difference(*map(terms, services))
    changing = [
        *filter(_CHANGES_VALUE.search, said),
        *_changed_settings(note.content, change.content),
        *(
            new.sentence
            for new in quantities(change.text)
            if any(new.comparable(old) and new.value != old.value for old in quantities(note.text))
        ),
    ]
    quote = next((s for s in changing if len(words & set(terms(s))) >= _SHARED_WORDS), "")
    quote = quote or (changing[0] if changing and is_same_thing else "")
    return Ground("Changed by", quote) if quote else None


def _services(note: Note) -> set[str]:
    return {name.casefold() for name in note.strings("service")}


def _changed_settings(old: str, new: str) -> list[str]:
    """Return each `name: value` of the new text to which the old one gives only other values."""
    before = set(_SETTING.findall(old))
    names = {name for name, _ in before}
    return [m[0] for m in _SETTING.finditer(new) if m[1] in names and m.groups() not in before]


def _by_incident(note: Note, incident: Note, links: Sequence[Link]) -> Ground | None:
    # Code and files of settings resemble any incident of their system, so it must name them.
    if note.domain != "code" and not (note.kind == "config" and note.path):
        ours, theirs = _services(note), _services(incident)
        is_elsewhere = note.kind == "config" and ours and theirs and ours.isdisjoint(theirs)
        return None if is_elsewhere and all(k.origin == "local" for k in links) else Ground()
    naming = [link for link in links if link.type in ("caused_by", "affects")]
    return Ground(quote=_own_words(incident, naming)) if naming else None


def _by_test(note: Note, result: Note, links: Sequence[Link]) -> Ground | None:
    return None if result.attributes.get("outcome") == "passed" else Ground()


def _by_feedback(note: Note, feedback: Note, links: Sequence[Link]) -> Ground | None:
    """Let feedback revise a requirement. Most comments only discuss it, and do not."""
    if not is_comment(feedback):
        return None if asks_for_nothing(full_text(feedback)) else Ground()
    quote = find_demand(feedback.content)
    return Ground(quote=quote) if quote else None


_RULES: dict[str, Callable[[Note, Note, Sequence[Link]], Ground | None]] = {
    "decision": _by_decision,
    "commit": _by_commit,
    "config": _by_change,
    "deploy": _by_change,
    "incident": _by_incident,
    "test_result": _by_test,
    "feedback": _by_feedback,
}
