"""The state that decides whether a note is forgotten: its uses, phase, pin and suppression."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import Field

from fourfold.model.records import Record
from fourfold.model.times import Moment

Phase = Literal["active", "promoted", "stale", "review", "archived"]

#: Ten times the uses that promote a note. Older uses are dropped, so that an entry stays small.
KEPT_USES = 50


class Use(Record):
    at: Moment
    weight: float = Field(default=1, ge=1, le=2)
    marks: tuple[str, ...] = ()
    """Short hashes of the words of the use's context. They recognise the same context again, and
    leave no text to erase."""


class TimedFlag(Record):
    on: bool
    at: Moment


class Lifecycle(Record):
    """A note's uses, phase and flags. Each has its own time, so copies can be merged in any
    order."""

    uses: tuple[Use, ...] = ()
    """Oldest first."""
    phase: Phase = "active"
    entered: Moment | None = None
    woken: Moment | None = None
    """When it was last restored or unpinned, which ends its idle time without being a use."""
    pinned: TimedFlag | None = None
    suppressed: TimedFlag | None = None

    def touched(self, recorded: datetime, now: datetime | None = None) -> datetime:
        """Return when the note was last recorded, used or woken. Its idle time starts then."""
        later = (at for at in (self.woken, *(use.at for use in self.uses)) if at)
        return max([recorded, *(at for at in later if now is None or at <= now)])

    def phase_at(self, recorded: datetime, as_of: datetime | None = None) -> Phase:
        """Return the phase at a time. A use or an edit makes a fading note active again."""
        if self.entered is None or (as_of and as_of < self.entered):
            return "active"
        back = self.phase != "promoted" and self.touched(recorded, as_of) > self.entered
        return "active" if back else self.phase

    def with_uses(self, uses: Counter[Use]) -> "Lifecycle":
        ordered = sorted(uses.elements(), key=lambda use: (use.at, use.weight, use.marks))
        return self.but(uses=tuple(ordered[-KEPT_USES:]))


def merge_lifecycles(one: Lifecycle | None, other: Lifecycle | None) -> Lifecycle | None:
    """Merge two copies: keep the uses of both, a promotion by either, and else the later value."""
    if one is None or other is None:
        return one or other
    ahead = max(one, other, key=_precedence)
    return ahead.with_uses(Counter(one.uses) | Counter(other.uses)).but(
        woken=max(filter(None, (one.woken, other.woken)), default=None),
        pinned=_latest_flag(one.pinned, other.pinned),
        suppressed=_latest_flag(one.suppressed, other.suppressed),
    )


def _precedence(life: Lifecycle) -> tuple[object, ...]:
    return life.phase == "promoted", life.entered is not None, life.entered, life.phase


def _latest_flag(*flags: TimedFlag | None) -> TimedFlag | None:
    return max(filter(None, flags), key=lambda flag: (flag.at, flag.on), default=None)
