"""The errors that a caller can act on. Each message says what to do next."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class FourfoldError(Exception):
    """Something that the user can put right; show the message without a traceback."""


class InputError(FourfoldError):
    """An argument or a file cannot be used. Nothing of it was stored."""


class NotFoundError(InputError):
    """No note, link, revision or finding has that name."""


class AccessError(InputError):
    """A token does not allow this."""


class StaleVerdictError(InputError):
    """A verdict was given on a state that no longer holds. Nothing was changed."""


class StoreError(FourfoldError):
    """The store cannot be opened, read or written."""


class ModelError(FourfoldError):
    """A model cannot be loaded or run."""


@contextmanager
def validating() -> Iterator[None]:
    """Turn a pydantic ValidationError that is raised inside the block into an InputError."""
    try:
        yield
    except ValidationError as error:
        raise InputError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """Describe a validation error in one line, naming each bad field but not the whole input."""
    causes = []
    for problem in error.errors():
        field = ".".join(map(str, problem["loc"]))
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "no such field"
        causes.append(f"{field}: {cause}" if field else cause)
    return "; ".join(causes)
