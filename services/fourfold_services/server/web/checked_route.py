"""The checks that every route of the page's API makes before its function runs."""

import json
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_type_hints
from urllib.parse import urlencode

from fastapi import APIRouter, Depends
from fastapi.routing import APIRoute
from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message

from fourfold import Memory
from fourfold.graph.view import View
from fourfold.memory import MemoryAPI, context_of
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.project import NoStoreError
from fourfold_services.server.callers import get_caller
from fourfold_services.server.web.security import UNCACHED, RefusedError, body_of_write


class Failure(BaseModel):
    error: str
    empty: bool = False
    """The store does not exist yet."""


#: For the OpenAPI description. With a default, FastAPI does not add its 422, which is never sent.
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "model": Failure}
    for status, meaning in (
        ("400", "An argument cannot be used."),
        ("401", "The server needs a token, and got no valid one."),
        ("403", "The token does not allow this, or a write came from another site."),
        ("404", "Nothing goes by that name, or nothing is stored yet."),
        ("409", "A verdict was given on a state that no longer holds."),
        ("413", "The body of a write is too large."),
        ("415", "The body of a write is not sent as JSON."),
        ("503", "The store cannot be reached."),
        ("default", "Another error, such as too many requests."),
    )
}


class CheckedRoute(APIRoute):
    """A route that authenticates the caller and checks the request before FastAPI parses it.

    FastAPI alone would read a body of any size from anybody, and answer a bad argument with a list
    of pydantic's errors. Here it gets the one sentence that the MCP tools give too.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        model = get_type_hints(self.endpoint).get("arguments", Arguments)

        async def check_and_handle(request: Request) -> Response:
            get_caller(request)
            try:
                response = await handle(await _with_checked_arguments(request, model))
            except RefusedError as error:
                response = JSONResponse({"error": str(error)}, error.status)
            except NoStoreError as error:
                response = JSONResponse({"error": str(error), "empty": True}, 404)
            response.headers.update(UNCACHED)
            return response

        return check_and_handle


def view_of(memory: Memory, as_of: str | None = None) -> View:
    """What the caller may see, without the notes that no answer may hold."""
    return context_of(memory).view(as_of, recall=True)


def api_router() -> APIRouter:
    """A router for one file of the API's routes."""
    return APIRouter(
        prefix="/api",
        route_class=CheckedRoute,
        responses=_FAILURES,
        generate_unique_id_function=lambda route: route.name,
    )


def _callers_memory(request: Request) -> MemoryAPI:
    return get_caller(request).memory()


#: The memory, limited to what the caller's token allows.
CallersMemory = Annotated[Memory, Depends(_callers_memory)]


async def _with_checked_arguments(request: Request, model: type[Arguments]) -> Request:
    """A copy of the request that holds valid arguments only. Blank and null ones are left out."""
    if request.method != "POST":
        given = {name: value for name, value in request.query_params.items() if value}
        model.parse(given)
        return Request({**request.scope, "query_string": urlencode(given).encode()})
    body = json.dumps(model.parse(await body_of_write(request)).model_dump()).encode()

    async def receive() -> Message:
        return {"type": "http.request", "body": body}

    return Request(request.scope, receive)
