"""Who sent a request, and the memory that they may use. Every route gets its memory from here."""

from dataclasses import replace

from starlette.requests import HTTPConnection

from fourfold import FourfoldError, Memory
from fourfold.admin.hosting import Grant, Host
from fourfold.model.scope import Scope
from fourfold_services.runtime.memory_provider import MemoryProvider

STATE = "fourfold.caller"


class UnknownCallerError(FourfoldError):
    """The request has no token that the server accepts."""


class Caller(MemoryProvider):
    """The holder of a grant, or the server's own user. Anyone else is anonymous."""

    def __init__(self, keeper: MemoryProvider, grant: Grant | None, *, owner: bool = False) -> None:
        workspace = keeper.workspace
        if grant:
            own = {"author": grant.name, "project": grant.project}
            at_home = grant.project == workspace.settings.project
            workspace = replace(
                workspace,
                settings=workspace.settings.model_copy(update=own),
                checkout=workspace.checkout if at_home else None,
                local=False,
            )
        super().__init__(workspace)
        self.catching_up = keeper.catching_up
        self.grant, self._keeper, self._owner = grant, keeper, owner

    @property
    def partial(self) -> bool:
        """Its token sees only a part of the project."""
        if not (grant := self.grant):
            return False
        access = grant.access
        return Scope(grant.project, domains=access.domains, subjects=access.subjects).partial

    def memory(self, *, create: bool = False, repo: str | None = None) -> Memory:
        """`repo` is the repository that the caller works in, if not the server's."""
        host = Host(self._keeper.memory(create=create))
        repo = repo or self.workspace.repo
        if self.grant:
            return host.guest(self.grant, repo)
        return host.own(repo) if self._owner else host.anonymous(repo)


def caller(request: HTTPConnection) -> Caller:
    found = request.scope[STATE]
    if isinstance(found, FourfoldError):
        raise found
    assert isinstance(found, Caller)
    return found
