"""Measures how much a text explains, by the words with which English gives a reason."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

#: Each sort of cue, and how sure it alone makes a reader that the text gives a reason.
_SORTS = (
    # A cause or a purpose is stated.
    (
        0.6,
        r"because|so that|in order (?:to|for)|due to|otherwise|or else|(?:the|this|that|one) reason"
        r"|rationale|(?:which|that|this) is why|caused by|root cause|as a result|therefore"
        r"|hence|thus|work-?arounds?|works? around|on purpose|intentional(?:ly)?"
        r"|deliberate(?:ly)?|motivation|since(?! v?\d)",
    ),
    # Something is prevented or made possible.
    (
        0.45,
        r"avoid(?:s|ed|ing)?|prevent(?:s|ed|ing)?|ensur(?:es?|ing)|makes? sure|guards? against"
        r"|protects?|caus(?:es?|ed|ing)|leads? to|led to|result(?:s|ed|ing) in|allow(?:s|ing)"
        r"|(?:this|which|that|it) (?:means|makes|lets|helps|keeps|enables|gives|saves|reduces)"
        r"|so (?:we|it|its|the|they|you|this|there|a|an|as|no)|to (?:allow|keep|let|support)"
        r"|(?:needed|required|necessary) (?:for|to|by|when|as)|turns? out",
    ),
    # A choice is weighed.
    (
        0.3,
        r"instead|rather than|trade-?offs?|we (?:chose|decided|want|need|prefer|will)"
        r"|advantages?|benefits?|downsides?|drawbacks?|simplif\w+|(?:simpl|easi|saf|fast)er"
        r"|(?:in)?compatib\w+|previously|no longer|would|unfortunately",
    ),
    # Something goes wrong.
    (
        0.25,
        r"fail(?:s|ed|ing|ures?)?|br(?:eaks?|oken?|eaking)|bugs?|crash\w*|leaks?|leaking"
        r"|hangs?|race|racing|deadlocks?|problems?|regressions?|wrong|unsafe|insecure|slow\w*"
        r"|panic(?:s|ked|king)?|segfaults?|corrupt\w*|exposure|vulnerab\w+"
        r"|confus\w+|unexpected\w*|can(?:no|['\u2019])t|(?:do|does|did|wo)(?: no|n['\u2019])t",
    ),
)
_CUE = re.compile(
    r"\b(?:{})\b".format("|".join(f"({words})" for _, words in _SORTS)).replace(" ", r"\s+")
)
Cue = tuple[int, float]
"""Where a cue starts, and its strength."""


@lru_cache(maxsize=8_192)
def reason_strength(text: str) -> float:
    """Return from 0, for a text that only states things, to 1, for one that clearly says why."""
    return strength_of(cues_in(text))


def cues_in(text: str) -> list[Cue]:
    return [(m.start(), _SORTS[(m.lastindex or 1) - 1][0]) for m in _CUE.finditer(text.lower())]


def strength_of(cues: Iterable[Cue]) -> float:
    """Combine some cues. Each sort counts once."""
    return 1 - math.prod(1 - strength for strength in {strength for _, strength in cues})
