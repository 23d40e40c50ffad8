"""The fixed values that arguments take, for checking them and for shell completion.

Each list is a function, because it comes from the library and `--help` must not wait for that to
load. For the same reason the commands check values with `one_of`, not with Typer's own choices.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar, get_args

if TYPE_CHECKING:
    from fourfold.model.captures import CaptureScope, SubjectType
    from fourfold.model.records import NoteStage
    from fourfold.model.vocabulary import DomainName, FindingState, Layer

T = TypeVar("T", bound=str)


def one_of(choices: Iterable[T], name: str, given: str) -> T:
    """The choice that equals `given`. If there is none, the `InputError` names the argument."""
    from fourfold import InputError

    known = {str(choice): choice for choice in choices}
    if given not in known:
        raise InputError(f"{name}: {given!r} is not one of {', '.join(known)}")
    return known[given]


def completer(choices: Callable[[], Iterable[str]]) -> Callable[[], list[str]]:
    """Wrap one of these lists for Typer, which would otherwise evaluate its type hints."""
    return lambda: list(choices())


def domains() -> tuple["DomainName", ...]:
    from fourfold.model.vocabulary import DOMAIN_NAMES

    return DOMAIN_NAMES


def layers() -> tuple["Layer", ...]:
    from fourfold.model.vocabulary import LAYERS

    return tuple(LAYERS)


def link_types() -> tuple[str, ...]:
    from fourfold.model.vocabulary import LINK_TYPES

    return tuple(LINK_TYPES)


def finding_types() -> tuple[str, ...]:
    from fourfold.model.vocabulary import FINDING_TYPES

    return FINDING_TYPES


def finding_states() -> tuple["FindingState", ...]:
    from fourfold.model.vocabulary import FindingState

    return get_args(FindingState)


def scopes() -> tuple["CaptureScope", ...]:
    from fourfold.model.captures import CaptureScope

    return get_args(CaptureScope)


def stages() -> tuple["NoteStage", ...]:
    from fourfold.model.records import NoteStage

    return get_args(NoteStage)


def subject_types() -> tuple["SubjectType", ...]:
    from fourfold.model.captures import SubjectType

    return get_args(SubjectType)
