"""Estimates how many LLM tokens a text takes, erring on the high side."""

import math
import re

#: An ordinary word takes one token for every five letters or fewer. In anything else, such as a
#: hash, a token seldom holds more than two characters. A character outside ASCII takes about one
#: token for each byte after its first.
_PIECES = re.compile(
    r"(?P<word> ?(?<![A-Za-z0-9])[A-Za-z][a-z]*(?![A-Za-z0-9]))"
    r"| ?(?P<code>[A-Za-z0-9]+)| ?(?P<other>.)",
    re.DOTALL,
)
_CONSONANT_RUN = re.compile(r"[^aeiouy\W]{4}", re.IGNORECASE)


def estimate_tokens(text: str) -> int:
    total = 0
    for word, code, other in _PIECES.findall(text):
        if word:
            letters = word.strip()
            total += math.ceil(len(letters) / (1.6 if _CONSONANT_RUN.search(letters) else 5))
        elif code:
            total += math.ceil(len(code) * 0.8)
        else:
            total += max(1, len(other.encode(errors="replace")) - 1)
    return total


def truncate_to_tokens(text: str, budget: int) -> str:
    """Return the text, or as many of its first words as fit in `budget` tokens with an ellipsis."""
    if estimate_tokens(text[: 8 * budget]) <= budget and len(text) <= 8 * budget:
        return text
    text = text[: 8 * budget]
    while text and estimate_tokens(f"{text}…") > budget:
        text = text.rpartition(" ")[0] or text[:-1]
    return f"{text}…" if text else ""
