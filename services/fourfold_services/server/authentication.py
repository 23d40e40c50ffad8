"""Works out who sent a request. A route gets the result from `callers.py`."""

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
    """Checks bearer tokens.

    Anonymous callers are let in until the store's first token is made or OIDC is set. From then on
    every caller needs a token, even if all tokens are revoked.
    """

    def __init__(self, provider: MemoryProvider, owner_keys: OwnerKeys | None = None) -> None:
        self._provider, self._owner_keys = provider, owner_keys
        self.oidc = OidcProvider.from_settings(provider.project.settings)
        self._tokens_required = self.oidc is not None

    def check_safe_to_expose(self, host: str) -> None:
        """Refuse to listen on this public address if anonymous callers would be let in."""
        if not self._requires_token():
            raise InputError(
                f"--host: whoever can reach {host} could read and write the memory. Make a token "
                "with `fourfold token create NAME`, or set oidc_issuer. If something else guards "
                "the port, pass --allow-unauthenticated."
            )

    def authenticate(self, authorization: str) -> Caller:
        """The caller that an `Authorization` header names, or else `UnknownCallerError`.

        This blocks: the token is looked up every time, so that revoking it takes effect at once.
        """
        scheme, _, token = authorization.strip().partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if token and self._owner_keys and self._owner_keys.accepts(token):
            return Caller(self._provider, None, owner=True)
        if token and (grant := self._verify(token)):
            return Caller(self._provider, grant)
        if not self._requires_token():
            return Caller(self._provider, None)
        raise UnknownCallerError(
            "the token is unknown, expired or revoked"
            if token
            else "this server needs a token: send the header `Authorization: Bearer TOKEN`"
        )

    def _verify(self, token: str) -> Grant | None:
        if self.oidc and token.count(".") == 2:
            return self.oidc.verify(token)
        with suppress(NoStoreError):
            return Host(self._provider.memory()).verify(token)
        return None

    def _requires_token(self) -> bool:
        if not self._tokens_required:
            with suppress(NoStoreError):
                self._tokens_required |= bool(Host(self._provider.memory()).grants())
        return self._tokens_required


class AuthenticationMiddleware:
    """Stores the `Caller`, or the error of authentication, in the request's scope.

    It refuses nobody itself, since the page's files and signed webhooks need no token.
    """

    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app, self._authenticator = app, authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The health check needs no caller, and must not wait for the store to look one up.
        if scope["type"] == "http" and scope["path"] != "/healthz":
            authorization = Headers(scope=scope).get("authorization", "")
            try:
                scope[STATE] = await anyio.to_thread.run_sync(
                    self._authenticator.authenticate, authorization
                )
            except FourfoldError as error:
                scope[STATE] = error
        await self._app(scope, receive, send)
