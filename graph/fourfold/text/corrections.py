"""Compares a correction with an earlier statement, which may be a correction itself."""

import re

from fourfold.text.statements import corrects

_OPENING = re.compile(r"^(?:(?:no|nope|wrong|sorry|wait|correction)[,:.!] +|actually,? +)+", re.I)
_DENIAL = re.compile(
    r"(?:, not|,? (?:and not|instead of|rather than)) [^,;]+?(?=[,;]|\.?$| because )"
    r"| \((?:not|instead of|rather than) [^()]+\)|\bnot [^,;]+?,? but "
)


def overrules(correction: str, earlier: str) -> bool:
    """Whether a correction denies what `earlier` says, or says in place of what that denied."""
    said, old = (_OPENING.sub("", text.strip()) for text in (correction, earlier))
    return corrects(said, old) or corrects(said, _DENIAL.sub("", old, count=1))
