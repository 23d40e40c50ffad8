"""Reads the status that a document states for itself."""

import re

from fourfold.model.vocabulary import PAST, Status
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.documents.dates import first_date, without_dates
from fourfold_services.sources.documents.outline import Document, plain_text

LABEL = r"(?:(?:adr|decision|current|document) )?(?:status|state)(?: history| log)?|statut|estado"
LABEL += r"|stato|статус|状态|状態|ステータス"
SUPERSEDED = r"super[sc]e+ded"
IN_PART = r"part(?:ial)?ly|in parts?|partial|mostly|largely|parts? of|portions? of"

#: The most words before a status on its line. Further in, such a word belongs to a remark.
_OPENING_WORDS = 5
_MAX_QUOTED = 60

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
#: Words before a status which show that it is not the document's own, or not yet, or no longer.
_NOT_ITS_OWN = re.compile(
    r"\b(?:not|no|non|un|never|neither|nor|cannot|without|be|being|if|until|unless|when|once"
    r"|which|that|see|adr\W*\d+|super[sc]edes|replaces|almost|nearly|maybe|perhaps|probably"
    r"|possibly|likely|unlikely|conditionally|tentatively|formerly|previously|awaiting|needs?"
    r"|nicht|pas|niet)\b|n['\u2019]t\b",
    re.I,
)
#: Words after a status that negate it: `Accepted?`, `Approved: no`, `Accepted if ...`.
_NEGATED = re.compile(
    r" ?\?|\W*(?:no|false|not|never)\W*$|\W*(?:(?:only )?if|unless|subject to)\b", re.I
)
#: What leaves an acceptance open: `Accepted (pending security review)`.
_CONDITION = re.compile(
    r"\b(?:accepted|approved|adopted|agreed)\b.*\b(?:pending|awaiting|provided|assuming|contingent"
    r"|conditional(?:ly)?|conditions?|provisional(?:ly)?|tentative(?:ly)?|subject to|if|unless)\b",
    re.I,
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
_BY_NOTHING = re.compile(r"\W*by\W*(?:n/?a|none|nothing|tbd)?\W*$", re.I)


def status_of(document: Document) -> Status | None:
    stated = (_current_status(text, document) for text in document.values_of(LABEL))
    return next(filter(None, stated), None)


def stated_wording(document: Document) -> str:
    return plain_text(next(document.values_of(LABEL), "").partition("\n")[0])


def doubts_about(document: Document, taken: Status) -> list[str]:
    """Return a warning if the stated status is in unknown words, or is accepted with a
    condition.
    """
    wording = stated_wording(document)
    if taken == "accepted" and _CONDITION.search(wording):
        return [
            f"took the status {clip(wording, _MAX_QUOTED)!r} as accepted, although it has a "
            "condition; write proposed until that is met"
        ]
    if not wording or taken != "active":
        return []
    return [
        f"could not read the status {wording[:_MAX_QUOTED]!r}, and took it as active; "
        "write proposed, accepted, rejected, deprecated or superseded"
    ]


def lists_choices(text: str) -> bool:
    """Whether the text lists choices, as a template's `proposed | accepted | rejected` does."""
    return len({m.lastgroup for m in _STATUS.finditer(text)}) > 2 and not re.search(r"\d", text)


def _current_status(text: str, document: Document) -> Status | None:
    """Return the current status of a status field, which may list its whole history."""
    entries = []
    for line in _STRUCK_OUT.sub("", text).split("\n"):
        # `Proposed → Accepted` is a history on one line.
        words = re.split(r"→|->|=>", without_dates(plain_text(line)).replace("_", " "))[-1]
        if not lists_choices(line) and (status := _opening_status(words)):
            is_bare = len(re.findall(r"\w+", words)) == 1
            entries.append((status, first_date(plain_text(line), document.file.created), is_bare))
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
    if _NOT_ITS_OWN.search(before) or _NEGATED.match(after):
        return None
    if _BY_NOTHING.match(after) or re.match(r"\W*(?:alternative|option)s?\b", after, re.I):
        return None
    status = next(status for status in _WORDINGS if match[status])
    if status == "rejected" and _NOT_YET.match(after):
        return "proposed"
    if status in ("proposed", "accepted") and (later := _later_status(after, status)):
        return later
    in_part = status == "superseded" and re.search(rf"\((?:{IN_PART})\)", after, re.I)
    return "accepted" if in_part else status


def _later_status(after: str, first: Status) -> Status | None:
    """Return a status that follows the first on its line and replaces it, if there is one."""
    joint = _THEN.match(after)
    rest = after[joint.end() :] if joint else ""
    if _ENDED.match(rest):
        return "deprecated"
    match = _STATUS.match(rest)
    if not (joint and match) or "/" in joint[0] or "|" in joint[0]:
        return None
    # In "Accepted, rejected the cron job", the second word is about something else.
    if not _OWN_ENDING.match(rest, match.end()) or _BY_NOTHING.match(rest, match.end()):
        return None
    later = next(status for status in _WORDINGS if match[status])
    return later if later in PAST or (first == "proposed" and later == "accepted") else None
