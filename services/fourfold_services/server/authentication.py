"""Telling who sent a request. A route that needs to know asks `callers.caller`."""

from contextlib import suppress

import anyio.to_thread
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from fourfold import FourfoldError, InputError
from fourfold.admin.hosting import Grant, Host
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import NoStoreError
from fourfold_services.server.callers import STATE, Caller, UnknownCallerError
from fourfold_services.server.oidc import OidcProvider
from fourfold_services.server.owner_keys import OwnerKeys


class Authenticator:
    """Open until the store's first token is made. It never opens again."""

    def __init__(self, keeper: MemoryProvider, owner: OwnerKeys | None = None) -> None:
        self._keeper, self._owner = keeper, owner
        self.provider = OidcProvider.of(keeper.workspace.settings)
        self._shut = self.provider is not None

    def insist(self, host: str) -> None:
        if not self._is_shut():
            raise InputError(
                f"--host: whoever can reach {host} could read and write the memory. Make a token "
                "with `fourfold token create NAME`, or set oidc_issuer. If something else guards "
                "the port, pass --allow-unauthenticated."
            )

    def admit(self, authorization: str) -> Caller:
        """It blocks. A token is looked up every time, so that revoking it takes effect at once."""
        scheme, _, token = authorization.strip().partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if token and self._owner and self._owner.admits(token):
            return Caller(self._keeper, None, owner=True)
        if token and (grant := self._verify(token)):
            return Caller(self._keeper, grant)
        if not self._is_shut():
            return Caller(self._keeper, None)
        raise UnknownCallerError(
            "the token is unknown, expired or revoked"
            if token
            else "this server needs a token: send the header `Authorization: Bearer TOKEN`"
        )

    def _verify(self, token: str) -> Grant | None:
        if self.provider and token.count(".") == 2:
            return self.provider.verify(token)
        with suppress(NoStoreError):
            return Host(self._keeper.memory()).verify(token)
        return None

    def _is_shut(self) -> bool:
        if not self._shut:
            with suppress(NoStoreError):
                self._shut |= bool(Host(self._keeper.memory()).grants())
        return self._shut


class AuthenticationMiddleware:
    """Leaves the caller in the request, or the reason why there is none."""

    def __init__(self, app: ASGIApp, gate: Authenticator) -> None:
        self._app, self._gate = app, gate

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A probe must be answered in time, and asks for nobody's memory.
        if scope["type"] == "http" and scope["path"] != "/healthz":
            authorization = Headers(scope=scope).get("authorization", "")
            try:
                scope[STATE] = await anyio.to_thread.run_sync(self._gate.admit, authorization)
            except FourfoldError as error:
                scope[STATE] = error
        await self._app(scope, receive, send)
