"""Chooses the notes that clearly bear on a prompt. For most prompts there are none."""

import re

from fourfold.memory import MemoryAPI
from fourfold.model.kinds import KINDS
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import PAST
from fourfold.text.code_names import symbols_in
from fourfold.text.reasons import reason_strength
from fourfold.text.words import terms
from fourfold_services.check.suspects import explanation
from fourfold_services.hooks.extract import OWN_OPENING
from fourfold_services.hooks.packs import SHOWN_CHARACTERS
from fourfold_services.hooks.prose import own_lines

_QUERY_CHARACTERS = 600
_CANDIDATES = 8
#: Words of almost any request, which say nothing about its subject.
_COMMON = frozenset(
    terms(
        "please thanks ok okay yes add fix change update remove delete make use run test write "
        "create check look try need want like think know see go work file code function method "
        "line new old good great right wrong error bug commit push continue done help tell show "
        "explain"
    )
)
#: A note bears on a prompt if they share this many words, and this share of the shorter one's.
#: Somebody stated a rule or decision on purpose, so it needs less than a commit or a comment.
_STATED = 2, 0.4
_OTHER = 3, 0.7
#: A commit or a comment is recalled only if it gives a reason. For one about the prompt's very
#: subject, words that would make the guard warn count too.
_EXPLAINS = 0.45
#: This many shared words are enough, however long the prompt and the note are.
_MANY_WORDS = 5
#: Like a symbol, `pool.size` in both texts is no coincidence. A word such as `utf8` counts twice.
_DOTTED_NAME = re.compile(r"\b[a-z]\w{2,}\.[a-z]\w{3,}\b")
_TECHNICAL_WORD = re.compile(r"[a-z]{2,}\d\w*")


def bearing_on(memory: MemoryAPI, prompt: str) -> list[Brief]:
    said = " ".join(filter(None, own_lines(prompt[: 20 * _QUERY_CHARACTERS])))[:_QUERY_CHARACTERS]
    words = set(terms(said)) - _COMMON
    if len(words) < _STATED[0] or said.lstrip().startswith(("/", *OWN_OPENING)):
        return []
    found = [n for n in memory.search(said, limit=_CANDIDATES).notes if n.status not in PAST]
    # Words that only the best match has are the prompt's subject, such as a setting's name.
    shared = [words.intersection(terms(f"{note.title} {note.passage}")) for note in found]
    subject = shared[0].difference(*shared[1:]) if found else set()
    return [
        note
        for note, own in zip(found, shared, strict=True)
        if _bears(note, said, words, has_subject=bool(own & subject))
        if _is_stated(note) or subject <= own or len(own) > len(shared[0])
    ]


def _is_stated(note: Brief) -> bool:
    kind = KINDS[note.kind]
    remark = not note.path and (kind.is_guidance or kind.fades)
    return remark or kind.is_reason or note.kind == "incident"


def _bears(note: Brief, said: str, words: set[str], *, has_subject: bool) -> bool:
    text, stated = note.passage or note.title, _is_stated(note)
    if (
        text.partition(" (In answer to")[0].rstrip("…") in said
    ):  # It was just taken from the prompt.
        return False
    explains = explanation(f"{note.title} {text}") if has_subject else reason_strength(text)
    if not stated and explains < _EXPLAINS:
        return False
    shown = f"{note.title} {text[:SHOWN_CHARACTERS]}"
    own = set(terms(shown)) - _COMMON
    shared = words & own
    if _names(said) & _names(shown):
        return len(shared) >= _STATED[0]
    weight = len(shared) + sum(bool(_TECHNICAL_WORD.fullmatch(word)) for word in shared)
    least, share = _STATED if stated and not note.path else _OTHER
    return len(shared) >= least and weight >= min(_MANY_WORDS, share * min(len(words), len(own)))


def _names(text: str) -> set[str]:
    return {*symbols_in(text), *_DOTTED_NAME.findall(text)}
