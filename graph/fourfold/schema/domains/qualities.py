"""Finds the quality attributes, such as security or cost, that a text mentions."""

import re

from fourfold.model.records import Version

_QUALITIES = {
    name: re.compile(rf"\b(?:{words})", re.IGNORECASE)
    for name, words in {
        "performance": "performan|latenc|throughput|response time",
        "scalability": "scalab|scal(?:e|es|ing) (?:out|up|to|with)|capacity",
        "security": "secur|encrypt|authenticat|authori[sz]|credential|vulnerab",
        "reliability": "reliab|availability|fail-?over|resilien|redundan|durab",
        "consistency": "consisten|idempoten|transaction",
        "maintainability": "maintainab|technical debt|coupling|testab",
        "cost": r"costs?\b|cheap|expensive|budget",
        "compliance": "complian|regulat|privacy|audit",
        "usability": "usab|accessibility|user experience",
    }.items()
}
#: Only this many characters are read: further down, a long document mentions everything.
_OPENING = 3_000


def quality_tags(version: Version) -> tuple[str, ...]:
    text = f"{version.title}\n{version.content[:_OPENING]}"
    return tuple(name for name, words in _QUALITIES.items() if words.search(text))
