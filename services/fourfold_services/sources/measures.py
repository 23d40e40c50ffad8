"""What some files say about the source files beside them: how well tested, and whose."""

from datetime import datetime

from pydantic import BaseModel


class Coverage(BaseModel):
    shares: dict[str, float]
    """Of the lines that tests ran, by the path that the report gives."""
    roots: tuple[str, ...] = ()
    """Where those paths started, on the machine that ran the tests."""
    at: datetime | None = None


class Ownership(BaseModel):
    sections: list[list[tuple[str, list[str]]]]
    """Patterns with their owners. In each section, the last that matches counts."""
