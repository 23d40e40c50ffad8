"""Detects wording that plainly records a decision."""

import re

from fourfold.text.pieces import sentences

_WE = r"(?:we|the team|the maintainers)(?:['\u2019]ve| have| has)?(?: now| finally| therefore)?"
_DECIDES = re.compile(
    rf"\b{_WE} (?:decided (?:to|not to|that|against|on)|agreed (?:to|not to|that|on)|settled on"
    r"|chosen? (?!to\b)\S+(?: \S+){0,5} (?:over|instead of|rather than|because)|chosen? (?:not )?to"
    r"|opted (?:to|for|not to|against))\b"
    r"|\b(?:it (?:was|has been) (?:decided|agreed) (?:to|not to|that)"
    r"|(?:the|our) decision (?:is|was) (?:made |taken )?(?:not )?to)\b"
    r"|\bwe(?:['\u2019]re| are| will|['\u2019]ll)? (?:going|went|go) with\b"
    r"|^\W*decision\W{0,2}: \W*\w",
    re.IGNORECASE,
)
#: Before the verb, these make it a condition, a report of the past, or somebody else's words.
_HEDGE = re.compile(
    r"\b(?:if|unless|when|whether|until|once|before|whenever|where|in case|previously|originally"
    r"|initially|earlier|ago|suppose)\b|^>",
    re.IGNORECASE,
)
#: A quick test for `git log --grep`, which every deciding sentence passes.
GREP_PATTERN = "decided|decision|agreed|settled on|chose|opted|(go|going|went) with"


def find_deciding_sentence(text: str) -> str | None:
    """Return the first sentence in which the writers say what they decided."""
    for sentence in sentences(text):
        match = _DECIDES.search(sentence)
        if match and not sentence.endswith("?") and not _HEDGE.search(sentence[: match.start()]):
            return sentence
    return None
