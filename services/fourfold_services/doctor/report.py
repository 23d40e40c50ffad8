"""What a check comes to."""

from typing import Literal

from fourfold.model.records import Record

State = Literal["ok", "repaired", "warning", "problem"]


class Check(Record):
    name: str
    state: State
    """A warning is of something that works, or that one can do without."""
    says: str
    where: tuple[str, ...] = ()
