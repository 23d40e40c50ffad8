"""Compares the figures and versions in two lines, and reads which way a reason pushes one."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

_VERSION = re.compile(r"v?\d+(?:\.\d+)+")
_HASH = re.compile(r"[0-9a-f]{12,64}")
_AMOUNT = re.compile(r"(\d[\d_]*(?:\.\d+)?(?:e\d+)?)([a-z]{0,3})", re.I)
_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800}
_BYTES = {"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
_UPWARD = re.compile(
    r"\b(?:increas|rais|bump|upgrad|doubl|extend)\w*|\b(?:at least|or (?:later|newer|more)|minimum"
    r"|larger|longer|higher|bigger|too (?:low|small|short|few|old)|(?:not|n't) enough)\b",
    re.I,
)
_DOWNWARD = re.compile(
    r"\b(?:decreas|reduc|lower|downgrad|halv|shorten|shrink)\w*|\b(?:at most|cap(?:ped|s)?"
    r"|(?:un)?pin(?:ned|ning|s)?|hold(?:ing)? back|smaller|shorter"
    r"|too (?:high|large|big|long|many))\b",
    re.I,
)
_LIMIT = re.compile(r"\b(?:limit(?:s|ed)?|maximum)\b", re.I)


@dataclass(frozen=True, slots=True)
class ValueChange:
    old: str
    new: str

    @property
    def direction(self) -> int:
        return compare(self.new, self.old)

    @property
    def is_version(self) -> bool:
        return self.old[0] == "v" or "." in self.old or bool(_HASH.fullmatch(self.old))


def is_figure(token: str) -> bool:
    return bool(re.match(r"v?\d", token) or _HASH.fullmatch(token))


def is_upgrade(lost: Collection[str], gained: Collection[str]) -> bool:
    """Return whether names differ only in a figure that grows, as from `sha256` to `sha512`."""
    old, new = (re.split(r"(\d{1,9})", " ".join(sorted(side))) for side in (lost, gained))
    return old[::2] == new[::2] and [*map(int, new[1::2])] > [*map(int, old[1::2])]


def value_change(
    old: Sequence[str], new: Sequence[str], lost: Collection[str], gained: Collection[str]
) -> ValueChange | None:
    """Return the first figure that differs between two lines, if only figures and hashes do."""
    gone, come = [t for t in old if t in lost], [t for t in new if t in gained]
    if not all(any(map(str.isdigit, token)) for token in (*gone, *come) if token[0].isalnum()):
        return None
    before, after = (next(filter(is_figure, side), None) for side in (gone, come))
    return ValueChange(before, after) if before and after else None


def compare(one: str, other: str) -> int:
    """Return 1 if `one` is the larger, -1 if it is the smaller, and 0 if that is not known."""
    a, b = _AMOUNT.fullmatch(one), _AMOUNT.fullmatch(other)
    if a and b and not (_VERSION.fullmatch(one) and one[0] != "0"):
        units = a[2].lower(), b[2].lower()
        sizes = [unit.rstrip("ib") for unit in units]
        if units[0] == units[1]:
            scales = [1.0, 1.0]
        elif set(units) <= _SECONDS.keys():
            scales = [_SECONDS[unit] for unit in units]
        elif set(sizes) <= _BYTES.keys():
            scales = [_BYTES[size] for size in sizes]
        else:
            return 0
        x, y = (float(m[1].replace("_", "")) * s for m, s in zip((a, b), scales, strict=True))
        return (x > y) - (x < y)
    if all(re.match(r"v\d|\d+\.\d|\d+$", text) for text in (one, other)):
        p, q = ([int(part) for part in re.findall(r"\d{1,18}", text)] for text in (one, other))
        return (p > q) - (p < q)
    return 0


def bound_direction(line: str, value: str) -> int:
    """Return 1 if a line makes a version a least one, -1 if a greatest, and else 0."""
    bound = re.search(rf"([<>])=?\s*[\"']?{re.escape(value)}(?![\w.])", line)
    return (
        0 if not bound or ("." not in value and " " in bound[0]) else 1 if bound[1] == ">" else -1
    )


def stated_direction(text: str) -> int:
    """Return 1 if a text speaks of raising a value, -1 if of lowering or holding it, and else 0."""
    up, down = bool(_UPWARD.search(text)), bool(_DOWNWARD.search(text))
    return up - down if up or down else -bool(_LIMIT.search(text))
