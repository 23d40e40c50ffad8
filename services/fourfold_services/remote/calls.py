"""The list of `Memory` methods that the team's service answers, and their JSON form.

To serve another method, add a line to `RemoteCalls`. Both ends derive the JSON of its arguments
and result from the method's signature. A method that is not listed cannot be called remotely.
"""

import inspect
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import GenericAlias
from typing import (
    Any,
    Concatenate,
    NoReturn,
    ParamSpec,
    Self,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from fourfold import InputError, Memory

P = ParamSpec("P")
R = TypeVar("R")

PREFIX = "/rpc/v1"
#: The largest thing that a client sends is a file to import.
MAX_BODY = 128 * 2**20

_SERVED: dict[str, Callable[..., object]] = {}


def _serve(
    method: Callable[Concatenate[Memory, P], R],
) -> Callable[Concatenate["RemoteCalls", P], R]:
    """Register a method with the service, and return a client method of the same signature."""
    name = method.__name__
    _SERVED[name] = method

    def forward(self: "RemoteCalls", /, *positional: P.args, **named: P.kwargs) -> R:
        result: R = self._call(name, *positional, **named)
        return result

    return forward


def _refuse(name: str) -> Callable[..., NoReturn]:
    def refuse(*_: object, **__: object) -> NoReturn:
        raise InputError(f"{name} needs the store itself: run it where the service runs")

    return refuse


class RemoteCalls(ABC):
    """The base of the service's clients.

    `load`, `export` and `catch_up` are not listed. They send a file, stream a reply or run for
    hours, so the client and the server each have their own code for them.
    """

    add = _serve(Memory.add)
    agenda = _serve(Memory.agenda)
    backgrounds = _serve(Memory.backgrounds)
    bookmarks = _serve(Memory.bookmarks)
    capture = _serve(Memory.capture)
    check = _serve(Memory.check)
    claim_findings = _serve(Memory.claim_findings)
    context = _serve(Memory.context)
    coverage = _serve(Memory.coverage)
    deliver = _serve(Memory.deliver)
    deliveries = _serve(Memory.deliveries)
    discard = _serve(Memory.discard)
    dossier = _serve(Memory.dossier)
    dream = _serve(Memory.dream)
    exchange = _serve(Memory.exchange)
    file_deliveries = _serve(Memory.file_deliveries)
    findings = _serve(Memory.findings)
    get = _serve(Memory.get)
    give_verdict = _serve(Memory.give_verdict)
    governing = _serve(Memory.governing)
    hold = _serve(Memory.hold)
    keep = _serve(Memory.keep)
    link = _serve(Memory.link)
    mark_outdated = _serve(Memory.mark_outdated)
    mentions = _serve(Memory.mentions)
    merge_subjects = _serve(Memory.merge_subjects)
    merged_commits = _serve(Memory.merged_commits)
    name_subject = _serve(Memory.name_subject)
    notes = _serve(Memory.notes)
    pin = _serve(Memory.pin)
    purge = _serve(Memory.purge)
    purged = _serve(Memory.purged)
    record = _serve(Memory.record)
    register = _serve(Memory.register)
    replay = _serve(Memory.replay)
    repositories = _serve(Memory.repositories)
    resolve = _serve(Memory.resolve)
    restore = _serve(Memory.restore)
    retire = _serve(Memory.retire)
    revise = _serve(Memory.revise)
    revisions = _serve(Memory.revisions)
    rulings = _serve(Memory.rulings)
    search = _serve(Memory.search)
    set_bookmarks = _serve(Memory.set_bookmarks)
    settle = _serve(Memory.settle)
    share = _serve(Memory.share)
    split_subject = _serve(Memory.split_subject)
    standings = _serve(Memory.standings)
    status = _serve(Memory.status)
    subject = _serve(Memory.subject)
    subjects = _serve(Memory.subjects)
    suppress = _serve(Memory.suppress)
    take_back = _serve(Memory.take_back)
    take_deliveries = _serve(Memory.take_deliveries)
    timeline = _serve(Memory.timeline)
    traverse = _serve(Memory.traverse)
    tune = _serve(Memory.tune)
    unclaim_findings = _serve(Memory.unclaim_findings)
    undo = _serve(Memory.undo)
    undream = _serve(Memory.undream)
    untune = _serve(Memory.untune)
    use = _serve(Memory.use)
    verdicts = _serve(Memory.verdicts)
    withdrawn = _serve(Memory.withdrawn)

    # These choose the server's model or spend its money.
    estimate = _refuse("estimate")
    refine = _refuse("refine")
    reindex = _refuse("reindex")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _call(self, name: str, /, *positional: object, **named: object) -> Any:
        """Call one of the listed methods, and return its result."""


class Envelope(BaseModel):
    """The body of a request."""

    project: str | None = None
    """The project that the client's settings name, which must be the token's."""
    repo: str | None = None
    arguments: dict[str, Any] = {}


@dataclass(frozen=True)
class RemoteMethod:
    """How one method's arguments and result are converted to and from JSON."""

    signature: inspect.Signature
    arguments: type[BaseModel]
    result: TypeAdapter[Any]


def served() -> list[str]:
    """Return the names of the methods that `RemoteCalls` lists."""
    return list(_SERVED)


@cache
def describe(name: str) -> RemoteMethod:
    method = _SERVED[name]
    hints = get_type_hints(method)
    _, *parameters = inspect.signature(method).parameters.values()
    fields: dict[str, Any] = {
        p.name: (_json_type(hints[p.name]), ... if p.default is p.empty else p.default)
        for p in parameters
        if p.name != "progress"
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    return RemoteMethod(inspect.Signature(parameters), arguments, TypeAdapter(hints["return"]))


def _json_type(hint: Any) -> Any:
    """Replace an abstract collection type with a list, which is what JSON has."""
    if get_origin(hint) in (abc.Collection, abc.Iterable, abc.Sequence):
        return GenericAlias(list, get_args(hint))
    return hint
