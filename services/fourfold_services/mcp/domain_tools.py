"""The two tools of a domain, made from its declaration."""

from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, create_model

from fourfold.model.replies import Added, Answer
from fourfold.model.vocabulary import Status
from fourfold.schema.domains.declaration import Domain
from fourfold_services.format.replies import Json, compact_json
from fourfold_services.mcp.tool import Tool
from fourfold_services.runtime.arguments import Arguments
from fourfold_services.runtime.memory_provider import MemoryProvider

#: Fifty short notes are about 6,000 tokens, and Claude Code warns at 10,000.
Limit = Annotated[int, Field(ge=1, le=50)]


class _AddArguments(Arguments):
    content: str
    title: str | None = None
    kind: str | None = None
    at: str | None = Field(default=None, description="ISO date")
    ref: str | None = Field(default=None, description="Sha, ADR-7 or ticket key")
    status: Status | None = None
    attributes: dict[str, JsonValue] = Field(default_factory=dict)
    keywords: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    context: str | None = None
    private: bool = False


class _SearchArguments(Arguments):
    query: str
    limit: Limit = 10
    as_of: str | None = None
    kinds: list[str] = Field(default_factory=list)
    tags: list[str] = Field(default_factory=list)
    repo: str | None = None
    after: str | None = None
    before: str | None = None


def domain_tools(domain: Domain) -> list[Tool[Any]]:
    return [_add_tool(domain), _search_tool(domain)]


def _add_tool(domain: Domain) -> Tool[_AddArguments]:
    def run(provider: MemoryProvider, given: _AddArguments) -> Json:
        draft = provider.project.draft("mcp", dict(given) | {"domain": domain.name})
        return compact_json(provider.memory(create=True).add(draft))

    kinds: Any = Literal[domain.kinds]
    declared = ", ".join(
        f"{name}[]" if attribute.holds == "texts" else name
        for name, attribute in domain.attributes.items()
    )
    arguments = create_model(
        "Add",
        __base__=_AddArguments,
        kind=(kinds | None, None),
        attributes=(dict[str, JsonValue], Field(default_factory=dict, description=declared)),
    )
    description = f"Remember {domain.holds}. The reply has the note's links and any conflicts."
    return Tool(f"{domain.name}_add", description, "writes", arguments, Added, run)


def _search_tool(domain: Domain) -> Tool[_SearchArguments]:
    def run(provider: MemoryProvider, given: _SearchArguments) -> Json:
        filters = dict(given)
        if filters.get("path"):
            filters["path"] = provider.project.relative_path(filters["path"])
        return compact_json(provider.memory().search(domain=domain.name, **filters))

    domain_filters: dict[str, Any] = {
        name: (str | None, None)
        for name, attribute in (("path", "paths"), ("service", "service"))
        if attribute in domain.attributes
    }
    arguments = create_model("Search", __base__=_SearchArguments, **domain_filters)
    description = f"Search {domain.holds}, by words and meaning."
    return Tool(
        f"{domain.name}_search", description, "reads", arguments, Answer, run, {"notes": []}
    )
