"""Who sent a request, and the memory that they may use. Every route gets its memory from here."""

from dataclasses import replace

from starlette.requests import HTTPConnection

from fourfold import FourfoldError
from fourfold.admin.hosting import Grant, Host
from fourfold.memory import MemoryAPI
from fourfold.model.scope import Scope
from fourfold_services.runtime.memory_provider import MemoryProvider

#: The key in a request's scope under which `AuthenticationMiddleware` leaves its result.
STATE = "fourfold.caller"


class UnknownCallerError(FourfoldError):
    """The request has no token that the server accepts."""


class Caller(MemoryProvider):
    """The sender of a request: a token's holder, the user of `fourfold ui`, or an anonymous one.

    Its `memory` is limited to what that sender may read and write.
    """

    def __init__(
        self, provider: MemoryProvider, grant: Grant | None, *, owner: bool = False
    ) -> None:
        project = provider.project
        if grant:
            overrides = {"author": grant.name, "project": grant.project}
            same_project = grant.project == project.settings.project
            project = replace(
                project,
                settings=project.settings.model_copy(update=overrides),
                checkout=project.checkout if same_project else None,
                local=False,
            )
        elif not owner:  # Another user of the machine must not read the checkout's files.
            project = replace(project, local=False)
        super().__init__(project)
        self.catch_up_task = provider.catch_up_task
        self.grant, self._provider, self._owner = grant, provider, owner

    @property
    def is_limited(self) -> bool:
        """Whether its token is limited to some domains or subjects."""
        if not (grant := self.grant):
            return False
        access = grant.access
        return Scope(grant.project, domains=access.domains, subjects=access.subjects).partial

    @property
    def is_in_servers_project(self) -> bool:
        """Whether the server's settings are those of the caller's project."""
        return self.project.settings.project == self._provider.project.settings.project

    def memory(self, *, create: bool = False, repo: str | None = None) -> MemoryAPI:
        """The caller's memory. `repo` is the repository that they work in, if not the server's."""
        host = Host(self._provider.memory(create=create))
        repo = repo or self.project.repo
        if self.grant:
            return host.for_token(self.grant, repo)
        return host.own(repo) if self._owner else host.anonymous(repo)


def get_caller(request: HTTPConnection) -> Caller:
    """The sender of the request. If authentication failed, this raises its error."""
    found = request.scope[STATE]
    if isinstance(found, FourfoldError):
        raise found
    assert isinstance(found, Caller)
    return found
