"""The routes that answer a remote client's calls. `Memory` itself decides what a token may do."""

import json
import tempfile
from base64 import b64decode
from collections.abc import Callable
from functools import partial
from itertools import chain, islice
from pathlib import Path

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import BaseRoute, Route

from fourfold import InputError, NotFoundError
from fourfold.admin.hosting import queues
from fourfold.errors import AccessError, validating
from fourfold.memory import MemoryAPI
from fourfold_services.remote import calls
from fourfold_services.server.bodies import is_json, read_limited_body
from fourfold_services.server.callers import Caller, get_caller

Handler = Callable[[Caller, MemoryAPI, calls.Envelope], Response]

_JSON = "application/json"
_LINES_AT_ONCE = 200


def remote_routes() -> list[BaseRoute]:
    return [Route(calls.PREFIX + "/{method}", _endpoint, methods=["POST"])]


async def _endpoint(request: Request) -> Response:
    client, method = get_caller(request), request.path_params["method"]
    special: dict[str, Handler] = {"load": _load, "export": _export, "catch_up": _catch_up}
    if method not in special and method not in calls.served():
        raise NotFoundError(f"the service has no call named {method!r:.60}: is it older?")
    if not is_json(request):
        raise InputError(f"send {_JSON}")
    if (body := await read_limited_body(request, calls.MAX_BODY)) is None:
        return _too_large()
    answer = special.get(method) or partial(_forward, method)
    return await anyio.to_thread.run_sync(_answer, client, body, answer)


def _too_large() -> Response:
    message = f"the service takes {calls.MAX_BODY >> 20} MB at a time: import this on the server"
    return JSONResponse({"error": message, "type": InputError.__name__}, 413)


def _answer(client: Caller, body: bytearray, answer: Handler) -> Response:
    with validating():
        envelope = calls.Envelope.model_validate_json(body)
    own = client.project.settings.project
    if envelope.project not in (None, own):
        holder = "the token is" if client.grant else "the service is"
        raise AccessError(f"{holder} for the project {own}, not {envelope.project}")
    return answer(client, client.memory(create=True, repo=envelope.repo), envelope)


def _forward(method: str, _: Caller, memory: MemoryAPI, envelope: calls.Envelope) -> Response:
    with Caller.loading:
        call = calls.describe(method)
    with validating():
        arguments = call.arguments.model_validate(envelope.arguments)
    result = getattr(memory, method)(**dict(arguments))
    return Response(call.result.dump_json(result), media_type=_JSON)


def _load(_: Caller, memory: MemoryAPI, envelope: calls.Envelope) -> Response:
    name, encoded = (str(envelope.arguments.get(part, "")) for part in ("name", "base64"))
    try:
        data = b64decode(encoded)
    except ValueError as error:
        raise InputError(f"base64: {error}") from None
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "import")
        file.write_bytes(data)
        try:
            return Response(memory.load(file).model_dump_json(), media_type=_JSON)
        except InputError as error:
            raise type(error)(str(error).replace(str(file), name)) from None


def _export(_: Caller, memory: MemoryAPI, __: calls.Envelope) -> Response:
    lines = (json.dumps(record) + "\n" for record in memory.export())
    pieces = iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), "")
    # The first is read now, while a failure can still be a status.
    return StreamingResponse(chain([next(pieces)], pieces), media_type="application/jsonl")


def _catch_up(client: Caller, memory: MemoryAPI, _: calls.Envelope) -> Response:
    """Report the queues and wake the service's own worker, so that a client may disconnect."""
    waiting = [queue.model_dump() for queue in queues(memory)]
    if waiting:
        client.catch_up_task.due.set()
    return JSONResponse(waiting)
