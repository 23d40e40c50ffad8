"""The status that a document states for itself."""

import re

from fourfold.model.vocabulary import PAST, Status
from fourfold_services.sources.documents.dates import first_date, without_dates
from fourfold_services.sources.documents.outline import Document, plain

LABEL = r"(?:(?:adr|decision|current|document) )?(?:status|state)(?: history| log)?|statut|estado"
LABEL += r"|stato|статус|状态|状態|ステータス"
SUPERSEDED = r"super[sc]e+ded"
IN_PART = r"part(?:ial)?ly|in parts?|partial|mostly|largely|parts? of|portions? of"

#: A status opens its line. Further in, such a word belongs to a remark.
_OPENING_WORDS = 5
_QUOTED = 60

_WORDINGS: dict[Status, str] = {
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed"
    r"|(?:not|never)(?: been)? (?:accepted|adopted|approved|agreed)",
    "proposed": r"proposed|proposal|draft(?:ed)?|pending|(?:in|under) (?:review|discussion)|wip"
    r"|in progress|on hold|deferred|postponed|provisional|awaiting (?:approval|review|decision)"
    r"|(?:not yet(?: been)?|yet to be) (?:accepted|adopted|approved|agreed|decided)",
    "accepted": rf"(?:{IN_PART}) (?:{SUPERSEDED}|replaced|deprecated)|{SUPERSEDED} (?:{IN_PART})"
    r"|accepted|approved|adopted|agreed|decided|implemented|merged|amended|active|final|done"
    r"|completed?",
    "superseded": rf"{SUPERSEDED}|replaced|obsoleted by",
    "deprecated": r"deprecated|obsoleted?|retired|outdated|reverted|revoked|rescinded|reversed",
}
_STATUS = re.compile(
    "|".join(rf"\b(?P<{status}>{words})\b" for status, words in _WORDINGS.items()), re.I
)
_STRUCK_OUT = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|^[^\w\n]*\[ \].*|:[a-z_]+:", re.M)
#: What may stand before a status that is not the document's own, or not yet, or not any more.
_NOT_ITS_OWN = re.compile(
    r"\b(?:not|no|non|un|never|neither|nor|cannot|without|be|being|if|until|unless|when|once"
    r"|which|that|see|adr\W*\d+|super[sc]edes|replaces|almost|nearly|maybe|perhaps|probably"
    r"|possibly|likely|unlikely|conditionally|tentatively|formerly|previously|awaiting|needs?"
    r"|nicht|pas|niet)\b|n['\u2019]t\b",
    re.I,
)
#: What may follow a status and take it back: `Accepted?`, `Approved: no`, `Accepted if ...`.
_TAKEN_BACK = re.compile(
    r" ?\?|\W*(?:no|false|not|never)\W*$|\W*(?:(?:only )?if|unless|subject to)\b", re.I
)
_NOT_YET = re.compile(r"\W*yet\b", re.I)
_ITSELF = r"\W*(?:(?:this|the|it)(?: adr| decision| record| proposal| document)? )?(?:is |was )?"
_IN_FORCE = (
    r"(?:accepted|approved|adopted|agreed|active|valid|current|applicable|applies|relevant"
    r"|in (?:use|force|effect)|used|followed)"
)
_ENDED = re.compile(
    rf"{_ITSELF}(?:no longer (?:considered )?{_IN_FORCE}\b|not {_IN_FORCE} any ?(?:more|longer))",
    re.I,
)
#: What joins a status to the one that came after it: `Accepted, but later reverted`.
_THEN = re.compile(
    r"(?:\W|\d|\b(?:on|in|and|but|then|later|now|since|subsequently|afterwards|has|been)\b)++", re.I
)
_OWN_ENDING = re.compile(r"[\W\d]*$| +(?:by|on|in|as of|since|after|because|due)\b", re.I)
_NOBODY = re.compile(r"\W*by\W*(?:n/?a|none|nothing|tbd)?\W*$", re.I)


def status_of(document: Document) -> Status | None:
    stated = (_read(text, document) for text in document.stated(LABEL))
    return next(filter(None, stated), None)


def stated_wording(document: Document) -> str:
    return plain(next(document.stated(LABEL), "").partition("\n")[0])


def doubts_about(document: Document, taken: Status) -> list[str]:
    """Tells the user of a status that is stated, but in words that are not known."""
    wording = stated_wording(document)
    if not wording or taken != "active":
        return []
    return [
        f"could not read the status {wording[:_QUOTED]!r}, and took it as active; "
        "write proposed, accepted, rejected, deprecated or superseded"
    ]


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
    if _ENDED.match(words):
        return "deprecated"
    match = _STATUS.search(words)
    if not match:
        return None
    before, after = words[: match.start()], words[match.end() :]
    if len(re.findall(r"\w+", before)) > _OPENING_WORDS:
        return None
    if _NOT_ITS_OWN.search(before) or _TAKEN_BACK.match(after):
        return None
    if _NOBODY.match(after) or re.match(r"\W*(?:alternative|option)s?\b", after, re.I):
        return None
    status = next(status for status in _WORDINGS if match[status])
    if status == "rejected" and _NOT_YET.match(after):
        return "proposed"
    if status in ("proposed", "accepted") and (later := _later_status(after, status)):
        return later
    in_part = status == "superseded" and re.search(rf"\((?:{IN_PART})\)", after, re.I)
    return "accepted" if in_part else status


def _later_status(after: str, first: Status) -> Status | None:
    """A status that comes right after the first on its line, and ends or settles it."""
    joint = _THEN.match(after)
    rest = after[joint.end() :] if joint else ""
    if _ENDED.match(rest):
        return "deprecated"
    match = _STATUS.match(rest)
    if not (joint and match) or "/" in joint[0] or "|" in joint[0]:
        return None
    # In "Accepted, rejected the cron job", the second word is about something else.
    if not _OWN_ENDING.match(rest, match.end()) or _NOBODY.match(rest, match.end()):
        return None
    later = next(status for status in _WORDINGS if match[status])
    return later if later in PAST or (first == "proposed" and later == "accepted") else None
