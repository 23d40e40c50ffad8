"""The result of one of the doctor's checks."""

from typing import Literal

from fourfold.model.records import Record

State = Literal["ok", "repaired", "warning", "problem"]


class Check(Record):
    name: str
    state: State
    """A warning is about something that still works, or that is optional."""
    says: str
    where: tuple[str, ...] = ()
