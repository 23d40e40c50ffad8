"""The API's description, made from the table that makes its routes."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from fourfold_services.server.web.endpoints import ENDPOINTS, Endpoint

Json = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_FAILURES = {
    "400": "An argument cannot be used.",
    "401": "The server needs a token, and got no valid one.",
    "403": "The token does not allow this, or a write came from another site.",
    "404": "Nothing goes by that name, or nothing is stored yet.",
    "503": "The store cannot be reached.",
}
_WRITE_FAILURES = {"413": "The body is too large.", "415": "The body is not sent as JSON."}


class Failure(BaseModel):
    error: str
    empty: bool = False
    """The store does not exist yet."""


@cache
def description() -> Json:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Failure, "serialization")]
    models += [(one.takes, "validation") for one in ENDPOINTS if one.method == "POST"]
    models += [(one.gives, "serialization") for one in ENDPOINTS if one.gives]
    references, schemas = models_json_schema(models, ref_template=_SCHEMAS + "{model}")
    return {
        "openapi": "3.1.0",
        "info": {"title": "Fourfold", "version": version("fourfold")},
        "paths": {one.path: {one.method.lower(): _operation(one, references)} for one in ENDPOINTS},
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        # A server on loopback needs no token until one has been made.
        "security": [{"token": []}, {}],
    }


def _operation(endpoint: Endpoint, references: dict[Any, Json]) -> Json:
    def content(model: type[BaseModel], mode: JsonSchemaMode = "serialization") -> Json:
        return {"application/json": {"schema": references[model, mode]}}

    writes = endpoint.method == "POST"
    given = content(endpoint.gives) if endpoint.gives else {"text/csv": {}}
    responses = {"200": {"description": "Done.", "content": given}} | {
        status: {"description": meaning, "content": content(Failure)}
        for status, meaning in (_FAILURES | (_WRITE_FAILURES if writes else {})).items()
    }
    taken: Json = (
        {"requestBody": {"required": True, "content": content(endpoint.takes, "validation")}}
        if writes
        else {"parameters": _parameters(endpoint.takes.model_json_schema())}
    )
    named = {"operationId": endpoint.answer.__name__, "summary": endpoint.answer.__doc__ or ""}
    return named | taken | {"responses": responses}


def _parameters(schema: Json) -> list[Json]:
    return [
        {"name": name, "in": "query", "required": name in schema.get("required", ()), "schema": one}
        for name, one in schema["properties"].items()
    ]
