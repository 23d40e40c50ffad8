"""Reads the file of the MCP reference memory server, `@modelcontextprotocol/server-memory`."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from fourfold import Draft, InputError
from fourfold.model.captures import Subject, SubjectType
from fourfold.model.drafts import MAX_CONTENT, MAX_LINE, Citation
from fourfold.model.identity import digest
from fourfold.rules import subjects
from fourfold.transfer.lines import at_line, json_lines
from fourfold_services.sources.clipping import clip, first_characters

SOURCE = "memory-server"

#: How many bytes are read to recognise the format.
_SNIFFED_BYTES = 65_536
_FOURFOLD_FIELD = re.compile(r'"(?:record|domain)"\s*:')
_SERVER_FIELD = re.compile(r'"(?:entityType|relationType|observations)"\s*:|"type"\s*:\s*"entity"')
_MAX_NAME = 500
_SUBJECT_TYPES: dict[str, SubjectType] = {
    **dict.fromkeys(("person", "people", "user"), "person"),
    **dict.fromkeys(("team", "group", "organization", "organisation", "company"), "team"),
    **dict.fromkeys(("service", "microservice"), "service"),
}


class _Line(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=MAX_CONTENT - 2 * _MAX_NAME)


class Entity(_Line):
    name: str = Field(min_length=1, max_length=_MAX_NAME)
    type: str = Field(default="", alias="entityType", max_length=_MAX_NAME)
    observations: list[str] = []


class Relation(_Line):
    source: str = Field(alias="from", min_length=1, max_length=_MAX_NAME)
    target: str = Field(alias="to", min_length=1, max_length=_MAX_NAME)
    type: str = Field(alias="relationType", max_length=_MAX_NAME)

    @property
    def sentence(self) -> str:
        return f"{self.source} {self.type.replace('_', ' ') or 'relates to'} {self.target}"


@dataclass(slots=True)
class Graph:
    entities: dict[str, Entity] = field(default_factory=dict)
    relations: list[Relation] = field(default_factory=list)


def accepts(file: Path) -> bool:
    """Whether the file's first line has the memory server's fields."""
    if not file.is_file():
        return False  # A pipe can be read only once.
    with file.open("rb") as stream:
        data = stream.read(_SNIFFED_BYTES)
    first = data.decode(json.detect_encoding(data), errors="replace").lstrip().partition("\n")[0]
    return bool(_SERVER_FIELD.search(first)) and not _FOURFOLD_FIELD.search(first)


def read(file: Path) -> Graph:
    graph = Graph()
    for number, fields in json_lines(file):
        with at_line(file, number):
            _add_line(graph, fields)
    for relation in graph.relations:  # The server does not check that both ends exist.
        for name in (relation.source, relation.target):
            graph.entities.setdefault(name, Entity(name=name))
    return graph


def drafts(graph: Graph, known: Collection[Subject], author: str | None) -> Iterator[Draft]:
    """Yield a note for each entity, and one for each of its observations.

    Relations become citations. People, teams and services also become subjects, unless they are
    among the `known` ones.
    """
    named = {name.casefold() for subject in known for name in (subject.name, *subject.aliases)}
    outgoing = defaultdict(list)
    for relation in graph.relations:
        outgoing[relation.source].append(relation)
    origin: dict[str, Any] = {
        "domain": "architecture",
        "kind": "fact",
        "source": SOURCE,
        "author": author,
    }
    for name, entity in graph.entities.items():
        type, plain = _SUBJECT_TYPES.get(entity.type.casefold()), " ".join(name.split())
        if type and plain.casefold() not in named:
            named.add(plain.casefold())
            yield subjects.subject_draft(Subject(id="", name=plain, type=type))
        about: dict[str, JsonValue] = {"entity": name} | ({"subjects": [plain]} if type else {})
        heading = f"{name} ({entity.type})" if entity.type else name
        sentences = sorted({relation.sentence for relation in outgoing[name]})
        yield Draft(
            **origin,
            ref=_ref(name),
            title=heading,
            content=first_characters("\n".join([heading, *sentences]), MAX_CONTENT),
            tags=(entity.type.casefold(),),
            attributes=about,
            citations=_citations(outgoing[name]),
        )
        cited = Citation(target=_ref(name), type="relates_to", quote=f"observed of {name}")
        for said in dict.fromkeys(filter(None, entity.observations)):
            yield Draft(**origin, content=f"{name}: {said}", attributes=about, citations=(cited,))


def _add_line(graph: Graph, fields: dict[str, Any]) -> None:
    if fields.get("type") == "relation":
        graph.relations.append(Relation.model_validate(fields))
    elif fields.get("type") == "entity":
        entity = Entity.model_validate({k: v for k, v in fields.items() if v is not None})
        if (first := graph.entities.setdefault(entity.name, entity)) is not entity:
            first.observations += entity.observations
    else:
        raise InputError("type: use entity or relation")


def _citations(relations: list[Relation]) -> tuple[Citation, ...]:
    """Return one citation for each target.

    Two notes share one link, so its quote holds all the relations from one to the other.
    """
    said = defaultdict(set)
    for relation in (r for r in relations if r.source != r.target):
        said[relation.target].add(relation.sentence)
    return tuple(
        Citation(target=_ref(name), type="relates_to", quote=clip("; ".join(sorted(own)), MAX_LINE))
        for name, own in sorted(said.items())
    )


def _ref(name: str) -> str:
    return f"entity-{digest(name)}"
