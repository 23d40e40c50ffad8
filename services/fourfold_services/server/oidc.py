"""Access tokens from the team's OpenID provider, and the metadata that leads a client to it."""

import threading
import time
from typing import Any, Self

import httpx2
import jwt

from fourfold import InputError, StoreError
from fourfold.admin.hosting import Grant
from fourfold.model.access import Access
from fourfold.model.times import now
from fourfold_services.config.settings import Settings
from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.server.callers import UnknownCallerError

METADATA = "/.well-known/oauth-protected-resource"
#: Never a shared secret: the provider's public key would then sign.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA"]
#: A key that the provider has withdrawn is trusted for this long at most.
_KEYS_SECONDS = 600
#: An unknown key means a rotation, or a stranger who would have us flood the provider.
_REFETCH_SECONDS = 10
_TIMEOUT_SECONDS = 5
_CLOCK_SKEW_SECONDS = 30


class OidcProvider:
    def __init__(self, issuer: str, public_url: str, settings: Settings) -> None:
        self._issuer, self._url, self._settings = issuer, public_url.rstrip("/"), settings
        self._lock = threading.Lock()
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched = self._tried = -float("inf")

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        if not settings.oidc_issuer:
            return None
        if not settings.public_url:
            raise InputError("oidc_issuer needs public_url, the address at which clients call")
        return cls(settings.oidc_issuer, settings.public_url, settings)

    def metadata(self, path: str) -> dict[str, object]:
        """Of the resource at that path, as RFC 9728 has it."""
        scope = self._settings.oidc_write_scope
        return {
            "resource": self._url + path,
            "authorization_servers": [self._issuer],
            "bearer_methods_supported": ["header"],
            "resource_name": "Fourfold",
        } | ({"scopes_supported": [scope]} if scope else {})

    def metadata_url(self, path: str) -> str:
        return self._url + METADATA + (path if path in self._paths() else "")

    def verify(self, token: str) -> Grant:
        settings = self._settings
        resources = [self._url + path for path in ("", "/", *self._paths())]
        try:
            claims = jwt.decode(
                token,
                self._key(jwt.get_unverified_header(token).get("kid")).key,
                algorithms=_ALGORITHMS,
                issuer=self._issuer,
                audience=settings.oidc_audience or resources,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "sub"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise UnknownCallerError(f"the token is not valid: {error}") from None
        held = claims.get("scope") or claims.get("scp") or ""
        scopes = held if isinstance(held, list) else str(held).split()
        writes = not settings.oidc_write_scope or settings.oidc_write_scope in scopes
        return Grant(
            id="oidc",
            name=_name(claims),
            project=settings.project,
            access=Access(read_only=not writes),
            created=now(),
        )

    def _paths(self) -> list[str]:
        return [f"/mcp/{name}" for name in SERVER_NAMES]

    def _key(self, id: str | None) -> jwt.PyJWK:
        with self._lock:
            wanted = id not in self._keys or time.monotonic() - self._fetched > _KEYS_SECONDS
            if wanted and time.monotonic() - self._tried > _REFETCH_SECONDS:
                self._tried = time.monotonic()
                self._keys, self._fetched = self._fetch(), time.monotonic()
            if time.monotonic() - self._fetched > _KEYS_SECONDS:
                raise StoreError(f"the keys of {self._issuer} cannot be read; try again")
            if id not in self._keys:
                raise UnknownCallerError("the token is not signed by a key of the provider")
            return self._keys[id]

    def _fetch(self) -> dict[str | None, jwt.PyJWK]:
        def get(url: str) -> Any:
            return httpx2.get(url, timeout=_TIMEOUT_SECONDS).raise_for_status().json()

        try:
            described = get(f"{self._issuer.rstrip('/')}/.well-known/openid-configuration")
            keys = jwt.PyJWKSet.from_dict(get(described["jwks_uri"])).keys
        except (httpx2.HTTPError, jwt.PyJWTError, KeyError, TypeError, ValueError) as error:
            raise StoreError(f"the keys of {self._issuer} cannot be read: {error}") from None
        found = {key.key_id: key for key in keys}
        return found | {None: keys[0]} if len(keys) == 1 else found


def _name(claims: dict[str, Any]) -> str:
    """An address that nobody has checked could be anyone's, and it would open their notes."""
    checked = claims.get("email_verified") in (True, "true") and claims.get("email")
    return str(checked or f"oidc:{claims['sub']}")
