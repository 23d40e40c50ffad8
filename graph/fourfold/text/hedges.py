"""Tells a plain statement from one that is denied, doubted, conditional or only partial."""

import re
from collections.abc import Iterator

from fourfold.text.lazy_pattern import LazyPattern
from fourfold.text.pieces import sentences

HEDGE = LazyPattern(
    r"\b(?:not|never|nor|neither|nothing|none|without|if|unless|until|whether|might|may|could|would"
    r"|should(?! (?:now )?be (?:considered|regarded|treated|read|seen|taken|marked)\b)"
    r"|maybe|perhaps|propose|suggest|rumou?r\w*|(?:propos|suggest|float|pitch)ed(?= (?:as|that)\b)"
    r"|consider(?:s|ing)?(?! (?:it|this|that)\b)|(?<!be )(?<!is )considered"
    r"|(?:costed|priced|weighed(?: up)?|evaluated|explored|investigated|discussed|debated|tried"
    r"|looked (?:at|into)|ruled out|rejected|against)(?= $)"
    r"|(?:thought|think\w*|talk\w*) (?:about|of)|when(?:ever)?|eventually|temporarily"
    r"|partly|partially|in part|parts? of)\b|\b(?:of|after|before|about) $|n['\u2019]t\b",
    re.IGNORECASE,
)
#: What follows a verb can limit it as well as what comes before.
LIMITED = LazyPattern(
    r" (?:only|parts? of|in part|partly|partially)\b"
    r"|[^,;:.]*\b(?:if|unless|until|when(?:ever)?|for now|temporarily|yet|might|could)\b"
    r"|[^;:.]*\b(?:and|but) (?:\w+ ){0,2}(?:turned down|voted down|rejected"
    r"|declined)(?=[,;.]| for )",
    re.IGNORECASE,
)
#: These say that what was there before goes on, whatever else changes.
KEEPS = LazyPattern(
    r"\b(?:stays?|remains?|continues?|still|stands|unchanged|unaffected|untouched"
    r"|as (?:before|ever)"
    r"|as it (?:is|was)|carr(?:y|ies) on|stick\w* (?:with|to)|reaffirm\w*|keep(?:ing)?"
    r"|in addition|on top of|alongside|builds? on|extends|complements|amend\w+|addendum)\b",
    re.IGNORECASE,
)
#: In "we could add this, and retire that", the second verb has no clause of its own.
_CLAUSE_START = LazyPattern(r"[;:]|, (?:so|but|and(?! $)) ")
#: A longer sentence is a log or a table, and would take quadratic time to read.
_LONGEST = 1_000


def plain_matches(text: str, pattern: LazyPattern) -> Iterator[tuple[str, re.Match[str]]]:
    """Yield each match with its sentence, unless that is a question or the match is hedged."""
    for sentence in sentences(text):
        if sentence.endswith("?") or len(sentence) > _LONGEST:
            continue
        for match in pattern.finditer(sentence):
            clause = _CLAUSE_START.split(sentence[: match.start()])[-1]
            if not (HEDGE.search(clause) or LIMITED.match(sentence, match.end())):
                yield sentence, match
