"""Classifies a ticket's status or resolution as given up, in force, or unknown."""

import re
import unicodedata
from collections.abc import Iterable

_GIVEN_UP = re.compile(
    r"(?:wont|willnot)(?:do|fix|implement|have)|not(?:planned|doing|needed|required)"
    r"|nolonger(?:needed|required|relevant|valid)|declined|rejected|cancell?ed|abandoned"
    r"|obsoleted?|withdrawn|dropped|removed|descoped|outofscope|duplicated?|invalid"
    r"|deprecated|super[sc]eded|deleted|discarded|retired"
)
#: The steps of the usual workflows, from an idea to its release.
_IN_FORCE = re.compile(
    r"(?:(?:in|under|ready(?:for|to)?|(?:selected|waiting)for|awaiting|pending|needs|tobe)?"
    r"(?:new|open(?:ed)?|reopened|todo|backlog|idea|draft|proposed|planned|planning|triaged?"
    r"|analysis|design|refine(?:d|ment)|approv(?:al|ed)|accept(?:ed|ance)|agreed|committed|active"
    r"|(?:not)?started|assigned|doing|progress|wip|dev|development|implement(?:ed|ation)"
    r"|(?:code|peer)?review(?:ed)?|qa|uat|test(?:ed|ing)?|verif(?:ied|ication)|validated|merged?"
    r"|deploy(?:ed|ment)?|released?|delivered|shipped|live|done|fixed|(?:un)?resolved|closed"
    r"|completed?|final|blocked|onhold|deferred|support|customer|ready|pending|waiting))"
)
#: Separates a status from its reason, as in "Closed - Won't Do" and "Closed (duplicate)".
_PARTS = re.compile(r"\s[-\u2013\u2014]\s|[:/(),;]")
_MAX_NAMED = 5


def fold_name(name: str) -> str:
    """Return only the letters and digits of a name, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def is_given_up(*states: str) -> bool:
    """Whether a status or a resolution says that the thing will not be done."""
    return any(_GIVEN_UP.fullmatch(fold_name(state)) for state in states)


def mentions_given_up(*states: str) -> bool:
    """The same as `is_given_up`, but also for a status with a reason, such as "Closed (duplicate)".

    Labels are not split in this way, because their prefix is only a category.
    """
    return is_given_up(*states, *(part for state in states for part in _PARTS.split(state)))


def unknown_states(status: str, resolution: str = "", category: str = "") -> tuple[str, ...]:
    """Return the status and the resolution if their meaning is not known.

    A status whose Jira `category` says that the work is not over counts as known.
    """
    if mentions_given_up(status, resolution):
        return ()
    is_open = fold_name(category) in ("todo", "new", "inprogress", "indeterminate")
    stated = filter(fold_name, [resolution] if is_open else [status, resolution])
    return tuple(state for state in stated if not _IN_FORCE.fullmatch(fold_name(state)))


def doubts(states: Iterable[str]) -> list[str]:
    if not (distinct := list(dict.fromkeys(states))):
        return []
    named = ", ".join(f"{state!r:.40}" for state in distinct[:_MAX_NAMED])
    more = f" and {len(distinct) - _MAX_NAMED} more" if distinct[_MAX_NAMED:] else ""
    return [
        f"the status {named}{more} is not known, so it is taken as in force; "
        "write Dropped or Won't Do for what is given up"
    ]
