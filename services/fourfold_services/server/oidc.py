"""Verifies access tokens from the team's OpenID provider, and tells clients where to log in."""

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
#: No HMAC algorithms: with one, anybody could sign a token with the provider's public key.
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA"]
#: A key that the provider has withdrawn is trusted for this long at most.
_KEYS_SECONDS = 600
#: The least time between two fetches. An unknown key may mean that the provider has rotated its
#: keys, but fetching for each one would let anybody make this server flood the provider.
_REFETCH_SECONDS = 10
_TIMEOUT_SECONDS = 5
_CLOCK_SKEW_SECONDS = 30


class _SigningKeys(jwt.PyJWKClient):
    """The provider's public keys, found through its discovery document and cached by PyJWT."""

    def __init__(self, issuer: str) -> None:
        super().__init__(
            issuer,  # A placeholder until `fetch_data` has discovered the address of the keys.
            lifespan=_KEYS_SECONDS,
            cooldown_duration=_REFETCH_SECONDS,
            timeout=_TIMEOUT_SECONDS,
            # Some firewalls refuse urllib's own name, and it may know no certificates on macOS.
            headers={"User-Agent": "fourfold"},
            ssl_context=httpx2.create_ssl_context(),
        )
        self._issuer = issuer
        self._lock = threading.Lock()
        self._failed_at = -float("inf")

    def find(self, id: str | None) -> jwt.PyJWK:
        """The key with this id. A token may leave the id out if the provider has only one key."""
        with self._lock:
            if id is not None:
                return self.get_signing_key(id)
            keys = self.get_jwk_set().keys
        if len(keys) != 1:
            raise jwt.InvalidTokenError("it does not say which of the provider's keys signed it")
        return keys[0]

    def fetch_data(self) -> Any:
        # PyJWT's cooldown follows only a fetch that succeeded.
        if time.monotonic() - self._failed_at < _REFETCH_SECONDS:
            raise StoreError(f"the keys of {self._issuer} cannot be read; try again")
        try:
            self.uri = self._discover()
            return super().fetch_data()
        except (
            httpx2.HTTPError,
            jwt.PyJWTError,
            OSError,
            KeyError,
            TypeError,
            ValueError,
        ) as error:
            self._failed_at = time.monotonic()
            raise StoreError(f"the keys of {self._issuer} cannot be read: {error}") from None

    def _discover(self) -> str:
        url = f"{self._issuer.rstrip('/')}/.well-known/openid-configuration"
        uri = str(httpx2.get(url, timeout=_TIMEOUT_SECONDS).raise_for_status().json()["jwks_uri"])
        if not uri.startswith(("https://", "http://")):
            raise ValueError("jwks_uri is not an HTTP address")
        return uri


class OidcProvider:
    def __init__(self, issuer: str, public_url: str, settings: Settings) -> None:
        self._issuer, self._url, self._settings = issuer, public_url.rstrip("/"), settings
        self._keys = _SigningKeys(issuer)

    @classmethod
    def from_settings(cls, settings: Settings) -> Self | None:
        """The provider that the settings name, if any."""
        if not settings.oidc_issuer:
            return None
        if not settings.public_url:
            raise InputError("oidc_issuer needs public_url, the address at which clients call")
        if not settings.oidc_issuer.lower().startswith(("https://", "http://")):
            raise InputError("oidc_issuer must be the provider's https:// address")
        return cls(settings.oidc_issuer, settings.public_url, settings)

    def metadata(self, path: str) -> dict[str, object]:
        """The RFC 9728 metadata of the resource at this path."""
        scope = self._settings.oidc_write_scope
        return {
            "resource": self._url + path,
            "authorization_servers": [self._issuer],
            "bearer_methods_supported": ["header"],
            "resource_name": "Fourfold",
        } | ({"scopes_supported": [scope]} if scope else {})

    def metadata_url(self, path: str) -> str:
        return self._url + METADATA + (path if path in self._mcp_paths() else "")

    def verify(self, token: str) -> Grant:
        """The access that a JWT grants.

        Raises:
            UnknownCallerError: The token is not valid.
            StoreError: The provider's keys cannot be fetched.
        """
        settings = self._settings
        resources = [self._url + path for path in ("", "/", *self._mcp_paths())]
        try:
            claims = jwt.decode(
                token,
                self._keys.find(jwt.get_unverified_header(token).get("kid")).key,
                algorithms=_ALGORITHMS,
                issuer=self._issuer,
                audience=settings.oidc_audience or resources,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "sub"]},
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise UnknownCallerError(f"the token is not valid: {error}") from None
        claimed = claims.get("scope") or claims.get("scp") or ""
        scopes = claimed if isinstance(claimed, list) else str(claimed).split()
        writes = not settings.oidc_write_scope or settings.oidc_write_scope in scopes
        return Grant(
            id="oidc",
            name=_author_name(claims),
            project=settings.project,
            access=Access(read_only=not writes),
            created=now(),
        )

    def _mcp_paths(self) -> list[str]:
        return [f"/mcp/{name}" for name in SERVER_NAMES]


def _author_name(claims: dict[str, Any]) -> str:
    """The email address if it is verified. An unverified one could open someone else's notes."""
    email = claims.get("email_verified") in (True, "true") and claims.get("email")
    return str(email or f"oidc:{claims['sub']}")
