"""What has happened to a note apart from its words: its uses, its stage, a pin, a suppression."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import Field

from fourfold.model.records import Record
from fourfold.model.times import Moment

Phase = Literal["active", "promoted", "stale", "review", "archived"]

#: Ten times what promotes a note. Older uses are let go, so that an entry stays small.
KEPT_USES = 50


class Use(Record):
    at: Moment
    weight: float = Field(default=1, ge=1, le=2)
    marks: tuple[str, ...] = ()
    """Short hashes of the context's words: enough to know it again, and no text to erase."""


class TimedFlag(Record):
    on: bool
    at: Moment


class Lifecycle(Record):
    """Each part has its own time, so that two copies of a note can be joined in any order."""

    uses: tuple[Use, ...] = ()
    """Oldest first."""
    phase: Phase = "active"
    entered: Moment | None = None
    woken: Moment | None = None
    """When it was last restored or unpinned, which ends its idle time without being a use."""
    pinned: TimedFlag | None = None
    suppressed: TimedFlag | None = None

    def touched(self, recorded: datetime, now: datetime | None = None) -> datetime:
        """When its idle time began."""
        later = (at for at in (self.woken, *(use.at for use in self.uses)) if at)
        return max([recorded, *(at for at in later if now is None or at <= now)])

    def phase_at(self, recorded: datetime, as_of: datetime | None = None) -> Phase:
        """A use or an edit since it began to fade has brought it back."""
        if self.entered is None or (as_of and as_of < self.entered):
            return "active"
        back = self.phase != "promoted" and self.touched(recorded, as_of) > self.entered
        return "active" if back else self.phase

    def with_uses(self, uses: Counter[Use]) -> "Lifecycle":
        ordered = sorted(uses.elements(), key=lambda use: (use.at, use.weight, use.marks))
        return self.but(uses=tuple(ordered[-KEPT_USES:]))


def merge_lifecycles(one: Lifecycle | None, other: Lifecycle | None) -> Lifecycle | None:
    """All the uses of both, a promotion by either, and otherwise the later word."""
    if one is None or other is None:
        return one or other
    ahead = max(one, other, key=_precedence)
    return ahead.with_uses(Counter(one.uses) | Counter(other.uses)).but(
        woken=max(filter(None, (one.woken, other.woken)), default=None),
        pinned=_later(one.pinned, other.pinned),
        suppressed=_later(one.suppressed, other.suppressed),
    )


def _precedence(life: Lifecycle) -> tuple[object, ...]:
    return life.phase == "promoted", life.entered is not None, life.entered, life.phase


def _later(*switches: TimedFlag | None) -> TimedFlag | None:
    return max(filter(None, switches), key=lambda switch: (switch.at, switch.on), default=None)
