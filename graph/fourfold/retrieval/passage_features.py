"""Describes in figures how well a passage answers a question that asks for a reason."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from fourfold.model.records import Note
from fourfold.model.source_lines import has_lines
from fourfold.retrieval.query import Query
from fourfold.retrieval.question import identifiers_in
from fourfold.retrieval.scoring import Hit, Match, term_weights
from fourfold.text.pieces import sentence_spans
from fourfold.text.quoting import prose_of
from fourfold.text.reasons import cues_in, strength_of
from fourfold.text.sections import has_prose, is_conclusion
from fourfold.text.words import terms

TEST_FILE = re.compile(r"(?:^|/)(?:__)?(?:tests?|specs?)(?:__)?[/_]|[._](?:test|spec)\.|Tests?\.")
#: Code that opens a declaration. The comment on it mostly says what, where one inside says why.
_DECLARATION = re.compile(
    r"```\n\s*(?:@|(?:def|class|func|fn|fun|function|pub|export|public|private|protected|static"
    r"|async|type|struct|interface|module|void|int|bool)\b)"
)
_NEGATED = re.compile(r"n['\u2019]t\b|\b(?:not?|never|any ?more|off|stop(?:ped)?)\b", re.I)
_TAKEN_OUT = re.compile(r"\b(?:remov|drop|disabl|no longer|revert|deprecat|delet)", re.I)
#: More words than the first make a passage no likelier to explain. The second makes a body.
_FULL_WORDS, _FEWEST_WORDS = 60, 4


class Features(NamedTuple):
    """Each is about 0 to 1."""

    meaning: float
    note_coverage: float
    note_match: float
    """How well its note matches as a whole, against the note that matches best."""
    passage_match: float
    """How well it matches, against the passage that matches best."""
    rarest: float
    """The weight of the rarest word that it has, against the rarest that it could have."""
    pairs: float
    """The weight of neighbouring words that are neighbours in the passage too."""
    identifiers: float
    """The weight of the identifiers, keys, flags and figures that it has whole."""
    heading: float
    in_named_file: float
    """Its note is a file that the question names, or a commit that changes few others."""
    reason: float
    """How clearly it gives a reason, discounted the less well it matches."""
    reason_for_it: float
    """The strength of a reason in or just after a sentence that matches, times that match."""
    length: float
    title_only: float
    in_code_file: float
    on_statement: float
    """It is a comment on a statement or a setting, not a declaration's description."""
    conclusion: float
    taken_out: float
    """The question asks why something is not so, and the passage speaks of a removal."""
    test: float


@dataclass(frozen=True, slots=True)
class _Prose:
    words: int
    strength: float
    explaining: tuple[tuple[float, frozenset[str], frozenset[str]], ...]
    """For each sentence with a cue: its strength, its stems, and those of the one before."""
    takes_out: bool


class FeatureReader:
    """Holds what is worked out once for a question."""

    def __init__(self, query: Query, hits: Collection[Hit]) -> None:
        """`hits` are all the question's candidates, as `score` gave them."""
        self._best_note = max((hit.score for hit in hits), default=0) or 1
        self._best_passage = max((m.score for hit in hits for m in hit.matches[:1]), default=0) or 1
        self._query, self._weights = query, term_weights(query)
        known = [weight for term, weight in self._weights.items() if query.counts.of(term)]
        self._rarest = max(known, default=1)
        self._pairs = {
            f" {a} {b} ": self._share({a, b}) / 2 for a, b in pairwise(terms(query.text)) if a != b
        }
        self._identifiers = {
            f" {' '.join(stems)} ": self._share(set(stems))
            for name in identifiers_in(query.text)
            if (stems := terms(name))
        }
        self._negated = bool(_NEGATED.search(query.text))

    def features(self, hit: Hit, match: Match) -> Features:
        note, passage, weights = hit.note, match.passage, self._weights
        label = _label_terms(note.title, str(note.attributes.get("names", "")))
        stems, phrases = set(passage.terms.split()), f" {passage.terms} | {label} "
        held = [weight for t, weight in weights.items() if t in stems or t in hit.about]
        is_file, is_commit = has_lines(note), note.kind == "commit"
        prose = _read_prose(passage.text, note.title if is_commit else "")
        heading = passage.text.partition("\n")[0] if is_file else note.title
        in_code_file = is_file and note.kind in ("module", "config")
        note_match, passage_match = hit.score / self._best_note, match.score / self._best_passage
        # A task's paths must only help, so they lift no passage that explains nothing.
        explains = prose.strength > 0 or (is_commit and prose.words >= _FEWEST_WORDS)
        may_gain = explains or not self._query.is_task
        return Features(
            note_match=note_match,
            passage_match=passage_match,
            reason=prose.strength * passage_match**2,
            meaning=match.words / 2 if self._query.vector is None else match.meaning,
            note_coverage=hit.words,
            rarest=max(held, default=0) / self._rarest,
            pairs=sum(weight for pair, weight in self._pairs.items() if pair in phrases),
            identifiers=sum(w for name, w in self._identifiers.items() if name in phrases),
            heading=self._share(set(terms(heading))) if heading[:1] == "#" or not is_file else 0,
            in_named_file=_share_in(note, self._query.paths) if may_gain else 0,
            reason_for_it=max(
                (
                    s * max(self._share(own), self._share(before))
                    for s, own, before in prose.explaining
                ),
                default=0,
            ),
            length=math.log1p(min(prose.words, _FULL_WORDS)) / math.log1p(_FULL_WORDS),
            title_only=is_commit and prose.words < _FEWEST_WORDS,
            in_code_file=in_code_file,
            on_statement=in_code_file and prose.words > 0 and _is_on_statement(passage.text),
            conclusion=is_conclusion(passage.text)
            or (passage.position == 0 and is_file and note.kind == "incident" and prose.words > 0),
            taken_out=self._negated and prose.takes_out,
            test=_is_about_tests(note),
        )

    def _share(self, stems: frozenset[str] | set[str]) -> float:
        return sum([weight for term, weight in self._weights.items() if term in stems])


def _share_in(note: Note, wanted: tuple[str, ...]) -> float:
    paths = ([note.path] if note.path else note.strings("paths")) if wanted else []
    folders = tuple(f"{path}/" for path in wanted)
    inside = any(path in wanted or path.startswith(folders) for path in paths)
    return 1 / (1 + math.log10(len(paths))) if inside else 0


def _is_on_statement(text: str) -> bool:
    return text.endswith("```") and not _DECLARATION.search(text)


def _is_about_tests(note: Note) -> bool:
    paths = [note.path] if note.path else note.strings("paths")
    return bool(paths) and all(map(TEST_FILE.search, paths))


@lru_cache(maxsize=2_048)
def _label_terms(title: str, names: str) -> str:
    return " ".join(terms(f"{title} {names}"))


@lru_cache(maxsize=2_048)
def _read_prose(text: str, title: str) -> _Prose:
    """Read a passage's prose. The words of `title` do not count towards its length."""
    prose = prose_of(text) if has_prose(text) else ""
    cues, explaining, before = cues_in(prose), [], ""
    for start, end in sentence_spans(prose) if cues else ():
        sentence = prose[start:end]
        if strength := strength_of(cue for cue in cues if start <= cue[0] < end):
            explaining.append((strength, frozenset(terms(sentence)), frozenset(terms(before))))
        before = sentence
    words = len(prose.removeprefix(title).split())
    return _Prose(words, strength_of(cues), tuple(explaining), bool(_TAKEN_OUT.search(prose)))
