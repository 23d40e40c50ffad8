"""The form in which the worker hands a hook its text."""

from typing import NotRequired, TypedDict


class Part(TypedDict):
    """One block of a hook's text. The hook leaves out the lines that a conversation has seen."""

    heading: str
    lines: dict[str, str]
    """By a key for what is said and where, so that a note is shown again in another place."""
    footer: str
    room: int
    more: NotRequired[str]
    """Where to find the lines that do not fit."""
    defers: NotRequired[bool]
    """Whether the lines that do not fit are left for a part that does not defer."""
    objects: bool
    """Whether it stops what the agent is doing."""
