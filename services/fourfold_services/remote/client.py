"""A client with the methods of `Memory`, which sends each call to the team's service over HTTP."""

import json
import time
from base64 import b64encode
from collections import abc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import httpx2
from pydantic import JsonValue, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from fourfold import Draft, InputError, StoreError, errors
from fourfold.memory import MemoryAPI, Progress
from fourfold.model.replies import Queue, Recorded
from fourfold_services.config.settings import PREFIX, Settings, without_credentials
from fourfold_services.remote import calls

#: A batch of notes or a dream can take minutes, but an unreachable service is reported quickly.
_TIMEOUT = httpx2.Timeout(600, connect=5)
#: This many drafts stay under the service's limit on a request, even at the largest size.
_DRAFTS_AT_ONCE = 100
#: Base64 makes a file a third longer, and its name must fit in the request too.
_LARGEST_FILE = calls.MAX_BODY * 3 // 4 - 2**20
_POLL_SECONDS = 0.25
#: How long to keep retrying after a 429. The service's rate limit refills in one minute.
_PATIENCE_SECONDS = 120
_LAZY_COLLECTIONS = abc.Iterator, abc.KeysView, abc.ValuesView, abc.ItemsView
_QUEUES = TypeAdapter(list[Queue])
_ERROR_CLASSES = {
    kind.__name__: kind
    for kind in (errors.NotFoundError, errors.AccessError, errors.StaleVerdictError, InputError)
}

_ADVICE: dict[int, str] = {
    httpx2.codes.MISDIRECTED_REQUEST: "add its name to the service's allowed_hosts",
    httpx2.codes.TOO_MANY_REQUESTS: "try again later",
}


def connect(url: str, settings: Settings, repo: str | None) -> MemoryAPI:
    """Return a client of the service at this URL. Nothing is sent until a method is called."""
    return RemoteMemory(url, settings, repo)


class RemoteMemory(calls.RemoteCalls):
    def __init__(self, url: str, settings: Settings, repo: str | None) -> None:
        self._url = without_credentials(url).rstrip("/")
        if self._url != url.rstrip("/"):
            raise InputError(f"store: give the bare URL, {self._url}, and a token in {PREFIX}TOKEN")
        token = settings.token.get_secret_value().strip() if settings.token else ""
        if not (token.isascii() and token.isprintable()):
            raise InputError(f"{PREFIX}TOKEN: this is not a token")
        project = settings.project if "project" in settings.model_fields_set else None
        self._envelope = {"project": project, "repo": repo}
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {}, timeout=_TIMEOUT
        )

    def close(self) -> None:
        self._http.close()

    def work_in(self, repo: str | None) -> None:
        self._envelope["repo"] = repo

    def record(self, drafts: Iterable[Draft]) -> Recorded:
        remaining, parts = iter(drafts), list[Recorded]()
        while batch := list(islice(remaining, _DRAFTS_AT_ONCE)):
            parts.append(self._call("record", batch))
        sums = {n: sum(getattr(part, n) for part in parts) for n in ("new", "changed", "unchanged")}
        return Recorded(ids=[id for part in parts for id in part.ids], **sums)

    def load(self, file: str | Path) -> Recorded:
        with Path(file).open("rb") as stream:
            data = stream.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise InputError(
                f"{file}: the service takes {_LARGEST_FILE >> 20} MB at a time: "
                "import this on the server"
            )
        arguments = {"name": str(file), "base64": b64encode(data).decode()}
        recorded: Recorded = self._request("load", arguments, TypeAdapter(Recorded))
        return recorded

    def export(self, *, all_private: bool = False) -> Iterator[dict[str, JsonValue]]:
        if all_private:
            raise InputError("--all-private needs the store itself: run it where the service runs")
        with self._post("export", {}) as reply:
            yield from map(json.loads, reply.iter_lines())

    def catch_up(self, progress: Progress | None = None, *, wait: bool = True) -> list[str]:
        """Poll until the service has linked every note. Linking is the last stage, and needs no
        model.
        """
        total = 0
        while True:
            queues: list[Queue] = self._request("catch_up", {}, _QUEUES)
            left = sum(q.waiting - q.failed for q in queues if q.stage == "link")
            total = max(total, left)
            if progress and total:
                progress("linking on the service", total - left, total)
            if not (left and wait):
                return [f"On the service: {q.error}" for q in queues if q.error]
            time.sleep(_POLL_SECONDS)

    def _call(self, name: str, /, *positional: object, **named: object) -> Any:
        call = calls.describe(name)
        given = call.signature.bind(*positional, **named).arguments
        arguments = {
            key: list(value) if isinstance(value, _LAZY_COLLECTIONS) else value
            for key, value in given.items()
            if key != "progress"
        }
        return self._request(name, arguments, call.result)

    def _request(self, name: str, arguments: object, result: TypeAdapter[Any]) -> Any:
        with self._post(name, arguments) as reply:
            try:
                return result.validate_json(reply.read())
            except ValidationError:
                raise StoreError(f"{self._url} answered as no Fourfold service would") from None

    @contextmanager
    def _post(self, name: str, arguments: object) -> Iterator[httpx2.Response]:
        body = self._envelope | {"arguments": to_jsonable_python(arguments)}
        url, deadline = f"{self._url}{calls.PREFIX}/{name}", time.monotonic() + _PATIENCE_SECONDS
        try:
            while True:
                with self._http.stream("POST", url, json=body) as reply:
                    if reply.status_code == httpx2.codes.OK:
                        yield reply
                        return
                    pause = _retry_after(reply)
                    if pause is None or time.monotonic() + pause > deadline:
                        raise self._error_from(reply)
                time.sleep(pause)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = str(error) or type(error).__name__
            raise StoreError(f"the service at {self._url} cannot be reached: {cause}") from None

    def _error_from(self, reply: httpx2.Response) -> errors.FourfoldError:
        status = reply.status_code
        if status == httpx2.codes.UNAUTHORIZED:
            fault = (
                "refused the token" if "Authorization" in self._http.headers else "needs a token"
            )
            return StoreError(
                f"the service at {self._url} {fault}: set {PREFIX}TOKEN to a valid one"
            )
        try:
            body = json.loads(reply.read())
            return _ERROR_CLASSES.get(body["type"], StoreError)(body["error"])
        except (ValueError, KeyError, TypeError):
            advice = _ADVICE.get(
                status, "give the address of `fourfold serve --http`, with no /mcp"
            )
            return StoreError(f"{self._url} answered {status} {reply.reason_phrase}: {advice}")


def _retry_after(reply: httpx2.Response) -> float | None:
    """Return the seconds to wait before retrying a rate-limited request, or None for any other."""
    if reply.status_code != httpx2.codes.TOO_MANY_REQUESTS:
        return None
    seconds = reply.headers.get("retry-after", "")
    return max(1, float(seconds)) if seconds.isdecimal() else 1
