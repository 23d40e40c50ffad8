"""The ways in which a call to a chat model can fail. None of them undoes the local judge's work."""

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

_SPECIFIC_TO_ONE_CALL: tuple[Kind, ...] = ("too long", "filtered", "cut off", "malformed")


class Fault(Exception):
    """A failed call. `retry_after` is how many seconds the provider asked us to wait."""

    def __init__(self, kind: Kind, detail: str, retry_after: float | None = None) -> None:
        super().__init__(f"{kind}: {detail}")
        self.kind, self.retry_after = kind, retry_after

    @property
    def halts(self) -> bool:
        """Whether to stop calling, since a call about other notes would probably fail too."""
        return self.kind not in _SPECIFIC_TO_ONE_CALL and self.kind != "no structured output"

    @property
    def blames_notes(self) -> bool:
        """Whether the notes may have caused it, so that each should next be sent alone."""
        return self.kind in (*_SPECIFIC_TO_ONE_CALL, "time-out", "bad request")
