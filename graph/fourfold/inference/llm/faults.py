"""The ways in which asking a model fails. None of them changes what the local judge found."""

from typing import Literal

Kind = Literal[
    "setup",
    "budget",
    "unreachable",
    "rate limit",
    "refused",
    "no structured output",
    "time-out",
    "bad request",
    "too long",
    "filtered",
    "cut off",
    "malformed",
    "internal",
]

_OF_ONE_CALL: tuple[Kind, ...] = ("too long", "filtered", "cut off", "malformed")


class Fault(Exception):
    def __init__(self, kind: Kind, detail: str, retry_after: float | None = None) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.retry_after = kind, retry_after

    @property
    def halts(self) -> bool:
        """A call about other notes would probably fail too."""
        return self.kind not in _OF_ONE_CALL and self.kind != "no structured output"

    @property
    def blames_notes(self) -> bool:
        """It may be due to what was asked, so each note is next asked about alone."""
        return self.kind in (*_OF_ONE_CALL, "time-out", "bad request")
