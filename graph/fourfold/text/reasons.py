"""Measures how much a text explains, by the words with which English gives a reason."""

import re
from functools import lru_cache

#: Each sort of cue, and how sure it alone makes a reader that the text gives a reason.
_CUES = tuple(
    (strength, re.compile(rf"\b(?:{words})\b"))
    for strength, words in (
        # A cause or a purpose is stated.
        (
            0.6,
            r"because|so that|in order (?:to|for)|due to|otherwise|(?:the|this|that|one) reason"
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
            r"|confus\w+|unexpected\w*|can(?:no|['\u2019])t|(?:do|does|did|wo)(?: no|n['\u2019])t",
        ),
    )
)


@lru_cache(maxsize=8_192)
def reason_strength(text: str) -> float:
    """Return from 0, for a text that only states things, to 1, for one that clearly says why."""
    plain, doubt = " ".join(text.lower().split()), 1.0
    for strength, cue in _CUES:
        if cue.search(plain):
            doubt *= 1 - strength
    return 1 - doubt
