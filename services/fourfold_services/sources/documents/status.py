"""The status that a document states for itself."""

import re

from fourfold.model.vocabulary import PAST, Status
from fourfold_services.sources.documents.dates import first_date, without_dates
from fourfold_services.sources.documents.outline import Document, plain

LABEL = r"(?:(?:adr|decision|current|document) )?(?:status|state)(?: history| log)?|statut|estado"
SUPERSEDED = r"super[sc]e+ded"
IN_PART = r"part(?:ial)?ly|in parts?|partial|mostly|largely|parts? of|portions? of"

#: A status opens its line. Further in, such a word belongs to a remark.
_OPENING_WORDS = 5

_WORDINGS: dict[Status, str] = {
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed"
    r"|not (?:accepted|adopted|approved)",
    "proposed": r"proposed|proposal|draft(?:ed)?|pending|(?:in|under) (?:review|discussion)|wip"
    r"|in progress|on hold|deferred|postponed|provisional|not yet (?:accepted|approved)",
    "accepted": rf"(?:{IN_PART}) (?:{SUPERSEDED}|replaced|deprecated)|{SUPERSEDED} (?:{IN_PART})"
    r"|accepted|approved|adopted|agreed|decided|implemented|merged|amended|active|final|done"
    r"|completed?",
    "superseded": rf"{SUPERSEDED}|replaced|obsoleted by",
    "deprecated": r"deprecated|obsoleted?|retired|outdated|reverted|revoked",
}
_STATUS = re.compile(
    "|".join(rf"\b(?P<{status}>{words})\b" for status, words in _WORDINGS.items()), re.I
)
_STRUCK_OUT = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|^[^\w\n]*\[ \].*|:[a-z_]+:", re.M)
#: What may stand before a status that is not the document's own, or not yet.
_NOT_ITS_OWN = re.compile(
    r"\b(?:not|never|be|if|until|unless|when|once|which|that|see|adr\W*\d+|super[sc]edes"
    r"|replaces)\b",
    re.I,
)
_NOBODY = re.compile(r"\W*by\W*(?:n/?a|none|nothing|tbd)?\W*$", re.I)


def status_of(document: Document) -> Status | None:
    stated = (_read(text, document) for text in document.stated(LABEL))
    return next(filter(None, stated), None)


def is_a_menu(text: str) -> bool:
    """`proposed | accepted | rejected` is a choice that nobody has made."""
    return len({m.lastgroup for m in _STATUS.finditer(text)}) > 2 and not re.search(r"\d", text)


def _read(text: str, document: Document) -> Status | None:
    entries = []
    for line in _STRUCK_OUT.sub("", text).split("\n"):
        # `Proposed → Accepted` is a history on one line.
        words = re.split(r"→|->|=>", without_dates(plain(line)).replace("_", " "))[-1]
        if not is_a_menu(line) and (status := _opening_status(words)):
            is_bare = len(re.findall(r"\w+", words)) == 1
            entries.append((status, first_date(plain(line), document.file.created), is_bare))
    if not entries:
        return None
    current, since, _ = entries[0]
    for status, date, is_bare in entries[1:]:
        if date and since and date.day != since.day:
            follows = date.day > since.day
        else:
            # "Proposed by Ada" under "Accepted" is a remark, not a step back.
            follows = status in PAST or (current == "proposed" and (is_bare or bool(date)))
        if follows:
            current, since = status, date or since
    return current


def _opening_status(words: str) -> Status | None:
    match = _STATUS.search(words)
    if not match:
        return None
    before, after = words[: match.start()], words[match.end() :]
    if len(re.findall(r"\w+", before)) > _OPENING_WORDS or _NOT_ITS_OWN.search(before):
        return None
    if _NOBODY.match(after) or re.match(r"\W*(?:alternative|option)s?\b", after, re.I):
        return None
    status = next(status for status in _WORDINGS if match[status])
    in_part = status == "superseded" and re.search(rf"\((?:{IN_PART})\)", after, re.I)
    return "accepted" if in_part else status
