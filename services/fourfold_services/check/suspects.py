"""A commit or a comment that an edit may undo, and how well its words explain the edited code."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from fourfold.model.changes import Effect
from fourfold.model.identity import digest
from fourfold.text.pieces import sentences
from fourfold.text.reasons import reason_strength
from fourfold.text.words import terms
from fourfold_services.check.edits import Edit
from fourfold_services.check.values import ValueChange
from fourfold_services.git.log import Commit
from fourfold_services.lines.comments import NearComment
from fourfold_services.lines.tokens import names_among

#: Words that insist on something, which `reason_strength` does not count.
_INSISTS = re.compile(
    r"\b(?:restor\w+|revert\w*|must|needs?|needed|requir\w+|important|never|essential|critical"
    r"|careful|risky|dangerous|secur\w+|vulnerab\w+|cve-\d+|attack\w*|expects?|enough|too \w+"
    r"|outage|overflows?|undefined|pin(?:ned)?|hack|(?:is|are|was|should)n['\u2019]t"
    r"|(?:may|might|will|should) not|not (?:be )?\w+(?:ed|able))\b",
    re.I,
)
#: These count once together: "Fix errors" says no more than "Fix".
_MENDS = re.compile(r"\b(?:(?:hot|bug)?fix(?:e[sd])?|errors?|warnings?|correct\w*)\b", re.I)
# These were chosen on the tuning edits, and the last 100 changes of six repositories.
_INSISTING = 0.35
#: A commit that names what it replaces, and says more than a title, had a reason in whatever words.
_DELIBERATE = 0.5
_PARTIAL = 0.4
#: A name that a file has more often than this says little about which lines a text means.
_COMMON = 6
#: A text of more sentences speaks of several things, so only those near the names count in full.
_SHORT_TEXT = 4
_NAME_DIGITS = 12


@dataclass(frozen=True)
class Suspect:
    edit: Edit
    effect: Effect
    undoing: float
    """From 0 to 1: how surely the edit takes back what the source did, or stands on."""
    share: float
    """From 0 to 1: how much of the source's subject the edit is. Where that is little, its words
    must name the code."""
    names: frozenset[str]
    """What the edit takes away or brings back."""
    context: frozenset[str]
    """The other names of its lines, and of their symbol."""
    commit: Commit | None = None
    comment: NearComment | None = None
    value: ValueChange | None = None
    """The edit's change of a value, if only the source's words can say which way is wrong."""
    is_reversal: bool = False
    """The edit goes back to what the commit replaced."""
    is_partial: bool = False
    """The line stays, and keeps much of what the commit gave it."""

    @property
    def name(self) -> str:
        """What `Undoes:` calls it. A comment is named by its words, so that it can move."""
        if self.comment:
            return digest("comment", self.comment.text.split())[:_NAME_DIGITS]
        return self.commit.sha[:_NAME_DIGITS] if self.commit else ""

    @property
    def about(self) -> str:
        return " ".join(sorted(self.names) + sorted(self.context))


def score(suspect: Suspect, text: str) -> float:
    """Return from 0 to 1 how clearly the edit undoes something that this text explains."""
    parts = sentences(text) or [text]
    naming = [naming_of(part, suspect) for part in parts]
    best = max(range(len(parts)), key=naming.__getitem__)
    explains = explanation(text)
    if len(parts) > _SHORT_TEXT:
        near = (
            " ".join(parts[max(0, n - 1) : n + 2])
            for n in range(len(parts))
            if naming[n] == naming[best]
        )
        explains = max(0.6 * explains, *map(explanation, near)) if naming[best] else 0.8 * explains
    if suspect.is_reversal and len(parts) > 1 and naming[best]:
        explains = max(explains, _DELIBERATE)
    share = suspect.share * (_PARTIAL if suspect.is_partial else 1)
    aim = 1 - (1 - share) * (1 - naming[best])
    return suspect.undoing * aim * explains


def explanation(text: str) -> float:
    """Return from 0 to 1 how much a text says that something has to be as it is."""
    insists = min(2, len({word.lower()[:4] for word in _INSISTS.findall(text)}))
    insists += insists < 2 and bool(_MENDS.search(text))
    return 1 - (1 - reason_strength(text)) * (1 - _INSISTING) ** insists * 0.95


def naming_of(text: str, suspect: Suspect) -> float:
    """Return from 0 to 1 how surely a text speaks of the edited code."""
    words, stems = set(re.findall(r"\w+(?:\.\d\w*)*", text.lower())), set(terms(text))
    uses, doubt = suspect.edit.file.uses, 1.0
    for names, weight in ((suspect.names, 0.8), (suspect.context - suspect.names, 0.35)):
        for name in names:
            rarity = 1 if uses[name] <= _COMMON else 0.4
            doubt *= 1 - weight * rarity * _named(name, words, stems)
    return 1 - doubt


def context_of(edit: Edit, tokens: Collection[str], line: int) -> frozenset[str]:
    """Return the names among a line's tokens, and the last two of the symbol that it lies in."""
    symbol = edit.file.old_outline and edit.file.old_outline.symbol_at(line)
    return frozenset(
        names_among([*tokens, *re.findall(r"\w+", symbol.name)[-2:]] if symbol else tokens)
    )


def _named(name: str, words: set[str], stems: set[str]) -> float:
    if not (own := set(terms(name))) or (name.isdigit() and len(name) < 2):
        return 0
    if name.lower() in words:
        # An ordinary word may be in a text by chance.
        return 0.7 if name.isalpha() and (name.islower() or name.istitle()) else 1
    share = len(own & stems) / len(own)
    return 0.6 * share if share >= 0.5 else 0
