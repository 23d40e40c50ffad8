"""Makes questions from a project's own notes, for someone who does not know what to ask."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from fourfold.graph.view import View
from fourfold.model.records import Note
from fourfold.model.releases import release_tag
from fourfold.model.replies import Answer
from fourfold.model.vocabulary import DomainName
from fourfold.retrieval.passage_features import TEST_FILE
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.stores.records import Filter
from fourfold.text.quoting import prose_of
from fourfold.text.reasons import reason_strength

#: How many of a kind's newest notes are read, and how much of each.
_NOTES, _CHARACTERS = 150, 30_000
#: How many questions are tried of each sort. Each try costs an answer.
_TRIES = 3
#: A text with this strength states a cause or a purpose.
_STATES_REASON = 0.6
_LONGEST_TITLE, _LONGEST_COMMENT = 70, 600
_ORDER = re.compile(
    r"(?:[\w()/!, -]{1,30}: )?(?P<order>(?:add|adopt|allow|avoid|cache|change|deprecate|disable"
    r"|drop|enable|increase|introduce|keep|limit|lower|make|move|pin|prefer|raise|reduce|remove"
    r"|rename|replace|require|run|send|set|skip|split|stop|store|switch|use) [^?]+?)"
    r"(?: \([#!]\d+\))?\.?",
    re.IGNORECASE,
)
_SECTION = re.compile(r"^## (?P<name>[\w.-]+)\n(?P<text>(?s:.*?))(?=^## |\Z)", re.MULTILINE)
_DATE = re.compile(r"^[\d/-]{8,10}\W+")


@dataclass(frozen=True, slots=True)
class _Candidate:
    question: str
    note: Note
    strength: float = 1


def sample_questions(view: View, ask: Callable[[str], Answer], limit: int) -> list[str]:
    """Return questions of different sorts. Each was asked, and led to the note that it is from."""
    sorts: list[tuple[DomainName, str, Callable[[Note], Iterable[_Candidate]]]] = [
        ("architecture", "decision", _about_decision),
        ("infrastructure", "config", _about_comments),
        ("infrastructure", "incident", _about_incident),
        ("code", "commit", _about_commit),
        ("code", "module", _about_comments),
        ("infrastructure", "deploy", _about_release),
        ("requirements", "requirement", _about_requirement),
    ]
    found: dict[str, None] = {}
    for domain, kind, make in sorts:
        notes = view.notes(view.newest(view.limit_to_scope(Filter(domain, (kind,))), _NOTES))
        usable = (n for n in notes.values() if n.current and n.recalled and not n.private)
        candidates = sorted((c for note in usable for c in make(note)), key=lambda c: -c.strength)
        for one in candidates[:_TRIES]:
            if one.question not in found and _answers(ask(one.question), one.note):
                found[one.question] = None
                break
        if len(found) == limit:
            break
    return list(found)


def _answers(answer: Answer, note: Note) -> bool:
    if note.kind == "requirement":
        return any(link.type == "implements" and link.target == note.id for link in answer.links)
    if not answer.notes:
        return False
    first = answer.notes[0]
    # A commit's request or merge has its title, and may explain it better.
    is_own = first.id == note.id or (note.kind == "commit" and note.title in first.title)
    return is_own and bool(first.passage or len(answer.notes) > 1)


def _why_did_we(title: str) -> str | None:
    order = _ORDER.fullmatch(title)
    return order and f"Why did we {order['order'][0].lower()}{order['order'][1:]}?"


def _about_decision(note: Note) -> Iterator[_Candidate]:
    # A commit's title says what it did, which need not be what it decided.
    fallback = note.source != "git" and f"Why did we decide on {_quoted(note)}?"
    if len(note.title) <= _LONGEST_TITLE and (question := _why_did_we(note.title) or fallback):
        yield _Candidate(question, note)


def _about_commit(note: Note) -> Iterator[_Candidate]:
    question = len(note.title) <= _LONGEST_TITLE and _why_did_we(note.title)
    if question and MUTED_TAGS.isdisjoint(note.tags):
        strength = reason_strength(note.content.removeprefix(note.title)[:_LONGEST_COMMENT])
        if strength >= _STATES_REASON:
            yield _Candidate(question, note, strength)


def _about_comments(note: Note) -> Iterator[_Candidate]:
    if not note.path or TEST_FILE.search(note.path):
        return
    for section in _SECTION.finditer(note.content[:_CHARACTERS]):
        name, text = ".".join(section["name"].split(".")[-2:]), section["text"]
        if len(text) > _LONGEST_COMMENT or note.path.endswith(section["name"]):
            continue
        if (strength := reason_strength(prose_of(text))) < _STATES_REASON:
            continue
        key = re.escape(name.rpartition(".")[2])
        if value := re.search(rf"```\n{key} ?[:=] ?\"?([\w.]{{1,20}})\"?\n", text):
            yield _Candidate(f"Why is {name} set to {value[1]}?", note, 1 + strength)
        elif note.kind == "module":
            yield _Candidate(f"Why does {name} work this way?", note, strength)


def _about_incident(note: Note) -> Iterator[_Candidate]:
    if len(note.title) <= _LONGEST_TITLE:
        yield _Candidate(f"What caused {_quoted(note)}?", note)


def _about_release(note: Note) -> Iterator[_Candidate]:
    if tag := release_tag(note):
        yield _Candidate(f"What changed in {tag}?", note)


def _about_requirement(note: Note) -> Iterator[_Candidate]:
    if len(note.title) <= _LONGEST_TITLE:
        yield _Candidate(f"What implements {_quoted(note)}?", note)


def _quoted(note: Note) -> str:
    return f"“{_DATE.sub('', note.title).rstrip('.')}”"
