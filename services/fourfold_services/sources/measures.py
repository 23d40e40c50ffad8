"""What coverage reports and CODEOWNERS files say about source files."""

from datetime import datetime

from pydantic import BaseModel


class Coverage(BaseModel):
    shares: dict[str, float]
    """The share of each file's lines that tests ran, by the path that the report gives."""
    roots: tuple[str, ...] = ()
    """The folders that those paths are relative to, on the machine that ran the tests."""
    at: datetime | None = None


class Ownership(BaseModel):
    sections: list[list[tuple[str, list[str]]]]
    """Patterns with their owners. In each section, the last that matches counts."""
