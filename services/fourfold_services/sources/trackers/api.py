"""Calls a tracker's REST API: it waits out limits and failures, and never leaves the API's host."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from fourfold import InputError
from fourfold_services.sources import json_fields
from fourfold_services.sources.clipping import clip
from fourfold_services.sources.trackers import waiting
from fourfold_services.sources.trackers.credentials import Credential

#: The most that GitHub and GitLab give.
PAGE_SIZE = 100
_TIMEOUT = httpx2.Timeout(60, connect=10)
#: With doubling pauses, this outlasts a minute of server errors.
_ATTEMPTS = 7
#: A host that has never answered is more likely misspelt than restarting.
_FIRST_ATTEMPTS = 2
_MAX_REDIRECTS = 5
#: GitHub's primary limit lasts an hour at most. For a longer wait, the user should come back.
_LONGEST_WAIT = 3_700
#: A shorter wait is not worth a message.
_NOTICED_WAIT = 5
_MAX_MESSAGE = 200
_RESUME = "the next pull continues where this one stopped"

Query = Mapping[str, str | int | None]


class RefusedError(InputError):
    """The API says that the caller may not have something, or that it does not exist."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class UnavailableError(InputError):
    """The API has failed at every attempt."""


@dataclass(frozen=True)
class Page:
    items: list[Any]
    is_last: bool


@dataclass
class Api:
    name: str
    """What messages call the service."""
    url: str
    credential: Credential
    advice: Callable[[httpx2.Response], str]
    """Says what a token needs in order to get what was refused."""
    notify: Callable[[str], None]
    headers: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        self._base = httpx2.URL(self.url.rstrip("/") + "/")
        self._client: httpx2.Client | None = None
        self._pause = 0.0
        self._has_answered = False

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def get(self, path: str, **query: str | int | None) -> Any:
        return self._json(self._send(self._url(path, query)))

    def pages(self, path: str, **query: str | int | None) -> Iterator[Page]:
        """Yield the pages of a list, following its `Link` headers."""
        url: httpx2.URL | None = self._url(path, {**query, "per_page": PAGE_SIZE})
        while url:
            response = self._send(url)
            if not isinstance(items := self._json(response), list):
                raise InputError(f"{self.name} sent no list for {url.path}: is {self.url} its API?")
            following = self._next_page(response) if items else None
            url = None if following == url else following
            yield Page(items, url is None)

    def items(self, path: str, **query: str | int | None) -> list[Any]:
        return [item for page in self.pages(path, **query) for item in page.items]

    def items_if_any(self, path: str) -> list[Any]:
        """The same as `items`, for a list that may be gone."""
        try:
            return self.items(path)
        except RefusedError as error:
            if error.status not in (404, 410, 422):
                raise
            return []

    def first_items(self, path: str) -> list[Any]:
        """Return the first page of a list of changed files, or nothing if the server fails at it.

        A server may fail for ever at a huge diff, which must not hold up all later items.
        """
        try:
            return next(self.pages(path)).items
        except UnavailableError:
            return []
        except RefusedError as error:
            if error.status == 401:
                raise
            return []

    def _url(self, path: str, query: Query) -> httpx2.URL:
        given = {name: value for name, value in query.items() if value is not None}
        return httpx2.URL(f"{self._base}{path}", params=given)

    def _next_page(self, response: httpx2.Response) -> httpx2.URL | None:
        if not (link := response.links.get("next", {}).get("url")):
            return None
        url = response.url.join(link)
        # A server behind a proxy often names itself wrongly. The query alone says which page it is.
        return url if self._is_own(url) else response.url.copy_with(query=url.query)

    def _is_own(self, url: httpx2.URL) -> bool:
        return (url.scheme, url.netloc, url.userinfo) == (self._base.scheme, self._base.netloc, b"")

    def _send(self, url: httpx2.URL) -> httpx2.Response:
        for _ in range(_MAX_REDIRECTS):
            response = self._send_patiently(url)
            if response.is_success:
                return response
            if not response.has_redirect_location:
                raise self._refusal(response)
            if not self._is_own(url := url.join(response.headers["location"])):
                raise InputError(
                    f"{self.url} redirects to {url.scheme}://{url.netloc.decode()}, where a token "
                    "is not sent; if the API has moved, give its new address"
                )
        raise InputError(f"{self.url} redirects in a circle")

    def _send_patiently(self, url: httpx2.URL) -> httpx2.Response:
        if self._client is None:
            headers = {"Accept": "application/json", "User-Agent": "fourfold"}
            headers |= {**(self.headers or {}), **self.credential.headers}
            # Loading the certificates takes longer than many requests.
            verify = self._base.scheme == "https"
            self._client = httpx2.Client(headers=headers, timeout=_TIMEOUT, verify=verify)
        attempt, cause = 0, f"{self.name}'s rate limit is used up"
        while attempt < (_ATTEMPTS if self._has_answered else _FIRST_ATTEMPTS):
            self._wait(cause)
            try:
                response = self._client.get(url)
            except httpx2.RequestError as error:
                cause = f"{self.url} cannot be reached ({str(error) or type(error).__name__})"
                self._pause = waiting.after_failure(attempt)
            else:
                self._has_answered = True
                self._pause = waiting.after_response(response, attempt)
                if waiting.is_rate_limited(response):
                    cause = f"{self.name}'s rate limit is used up"
                elif response.is_server_error:
                    cause = f"{self.name} answers {response.status_code} for {url.path}"
                else:
                    return response
            attempt += 1
        raise UnavailableError(f"{cause}; {_RESUME}")

    def _wait(self, cause: str) -> None:
        seconds, self._pause = self._pause, 0
        if seconds > waiting.UNSTATED_LIMIT and not self.credential.headers:
            raise InputError(f"{cause}, since there is no token: {self.credential.origin}")
        if seconds > _LONGEST_WAIT:
            raise InputError(f"{cause} for {seconds / 3600:.1f} hours; {_RESUME}")
        if seconds >= _NOTICED_WAIT:
            until = time.strftime("%H:%M:%S", time.localtime(time.time() + seconds))
            self.notify(f"{cause}: waiting until {until}. If you stop, {_RESUME}.")
        if seconds:
            time.sleep(seconds)

    def _json(self, response: httpx2.Response) -> Any:
        try:
            return response.json()
        except (ValueError, RecursionError):
            raise InputError(
                f"{self.name} sent no JSON for {response.url.path}: is {self.url} its API?"
            ) from None

    def _refusal(self, response: httpx2.Response) -> RefusedError:
        status, token = response.status_code, self.credential
        said = f"{status} {token.hidden_in(_message(response)) or response.reason_phrase}"
        said = clip(said, _MAX_MESSAGE)
        refused = f"{self.name} refused {response.url.path} ({said})"
        if status not in (401, 403, 404):
            message = refused
        elif not token.headers:
            message = f"{refused}, and there is no token: {token.origin}"
        elif status == 401:
            message = f"{self.name} does not accept the token from {token.origin} ({said})"
        else:
            missing = "either it does not exist, or " if status == 404 else ""
            message = f"{refused}: {missing}the token from {token.origin} {self.advice(response)}"
        return RefusedError(message, status)


def _message(response: httpx2.Response) -> str:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return ""
    fields = ("message", "error", "errorMessages")
    return " ".join(text for field in fields for text in json_fields.texts(body, field))
