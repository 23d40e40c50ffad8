"""The routes of the page and its API."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import anyio.to_thread
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from fourfold_services.runtime.project import NoStoreError
from fourfold_services.server.callers import caller
from fourfold_services.server.web.endpoints import ENDPOINTS, ApiCall, Endpoint
from fourfold_services.server.web.openapi import description
from fourfold_services.server.web.security import HEADERS, RefusedError, body_of_write

_STATIC = Path(__file__).with_name("static")
#: Not left to `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}
_PRIVATE = HEADERS | {"Cache-Control": "no-store"}
_DOWNLOAD = {"Content-Disposition": 'attachment; filename="traceability.csv"'}


def web_routes() -> list[BaseRoute]:
    files = [file for file in _STATIC.rglob("*") if file.suffix in _TYPES]
    return [
        Route("/", partial(_asset, _STATIC / "index.html")),
        *(Route(f"/static/{f.relative_to(_STATIC).as_posix()}", partial(_asset, f)) for f in files),
        Route("/api/openapi.json", _describe),
        *(Route(one.path, partial(_serve, one), methods=[one.method]) for one in ENDPOINTS),
    ]


async def _asset(file: Path, _: Request) -> Response:
    # Small and never cached, so that no page mixes the files of two releases.
    return Response(await anyio.Path(file).read_bytes(), 200, _PRIVATE, _TYPES[file.suffix])


def _describe(_: Request) -> Response:
    return JSONResponse(description(), headers=HEADERS)


async def _serve(endpoint: Endpoint, request: Request) -> Response:
    asking = caller(request)

    def answer(given: Mapping[str, object]) -> Response:
        arguments = endpoint.takes.checked(given)
        call = ApiCall(asking.memory(), asking.workspace.settings)
        reply = endpoint.answer(call, arguments)
        if isinstance(reply, str):
            return Response(reply, 200, _PRIVATE | _DOWNLOAD, "text/csv")
        return Response(reply.model_dump_json(), 200, _PRIVATE, "application/json")

    try:
        if endpoint.method == "POST":
            return await anyio.to_thread.run_sync(answer, await body_of_write(request))
        return await anyio.to_thread.run_sync(
            answer, {name: value for name, value in request.query_params.items() if value}
        )
    except RefusedError as error:
        return JSONResponse({"error": str(error)}, error.status, _PRIVATE)
    except NoStoreError as error:
        return JSONResponse({"error": str(error), "empty": True}, 404, _PRIVATE)
