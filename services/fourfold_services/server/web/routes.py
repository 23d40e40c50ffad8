"""The routes of the web page: its files, its API, and the API's OpenAPI description."""

import json
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from fastapi.openapi.utils import get_openapi
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from fourfold.schema.link_types import LINKS
from fourfold_services.server.web import api, review_api, survey_api
from fourfold_services.server.web.security import HEADERS, UNCACHED

API_ROUTES = [*api.router.routes, *survey_api.router.routes, *review_api.router.routes]
_STATIC = Path(__file__).with_name("static")
#: Not left to `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def web_routes() -> list[BaseRoute]:
    files = [file for file in _STATIC.rglob("*") if file.suffix in _TYPES]
    return [
        Route("/", partial(_asset, _STATIC / "index.html")),
        *(Route(f"/static/{f.relative_to(_STATIC).as_posix()}", partial(_asset, f)) for f in files),
        Route("/static/js/link_labels.js", _link_labels),
        Route("/api/openapi.json", lambda _: JSONResponse(_openapi(), headers=HEADERS)),
        *API_ROUTES,
    ]


async def _asset(file: Path, _: Request) -> Response:
    # The files are small and never cached, so that no page mixes the files of two releases.
    return Response(await anyio.Path(file).read_bytes(), 200, UNCACHED, _TYPES[file.suffix])


async def _link_labels(_: Request) -> Response:
    """A script with each link type's two labels, so that the page needs no list of its own."""
    labels = {name: [spec.label, spec.inverse_label] for name, spec in LINKS.items()}
    script = f"export const LINK_LABELS = {json.dumps(labels)};"
    return Response(script, 200, UNCACHED, _TYPES[".js"])


@cache
def _openapi() -> dict[str, Any]:
    description = get_openapi(title="Fourfold", version=version("fourfold"), routes=API_ROUTES)
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    # A server on loopback needs no token until one has been made.
    return description | {"security": [{"token": []}, {}]}
