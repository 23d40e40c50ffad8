"""Every name that a user's program can call, with what it takes and gives."""

import inspect
import typing

import anyio
from mcp import Client
from pydantic import BaseModel
from typer.main import get_command

import fourfold
from fourfold_services.cli.main import build
from fourfold_services.http.app import build_app
from fourfold_services.keeper import Keeper
from fourfold_services.mcp.server import SERVER_NAMES, build_server
from fourfold_services.settings import Settings
from fourfold_services.workspace import Workspace


def surface():
    """By name: what it `has`, what it `needs`, and what it takes in `order`."""
    keeper = Keeper(Workspace.find())
    found = {"settings": _entry(Settings.model_fields)}
    for part in (_python(), _commands(), _routes(keeper), anyio.run(_tools, keeper)):
        found |= part
    return dict(sorted(found.items()))


def breaks(then, now):
    """What a program that was written against `then` would stumble over."""
    for name, old in then.items():
        if (new := now.get(name)) is None:
            yield f"{name} is gone"
            continue
        yield from (
            f"{name} has lost {x}" for x in old.get("has", ()) if x not in new.get("has", ())
        )
        needed = set(new.get("needs", ())) - set(old.get("needs", ()))
        yield from (f"{name} now needs {x}" for x in sorted(needed))
        order = old.get("order", [])
        if new.get("order", [])[: len(order)] != order:
            yield f"{name} no longer begins with {', '.join(order)}"


def _entry(has=(), needs=(), order=()):
    parts = {"has": sorted(has), "needs": sorted(needs), "order": list(order)}
    return {name: part for name, part in parts.items() if part}


def _python():
    found = {}
    for name in fourfold.__all__:
        thing = getattr(fourfold, name)
        if issubclass(thing, Exception):
            found[f"python {name}"] = _entry(base.__name__ for base in thing.__mro__)
        elif issubclass(thing, BaseModel):
            fields = thing.model_fields
            found[f"python {name}"] = _entry(fields, [f for f in fields if fields[f].is_required()])
        else:
            found[f"python {name}"] = _signature(thing)
    for name, method in inspect.getmembers(fourfold.Memory, inspect.isfunction):
        if not name.startswith("_"):
            found[f"python Memory.{name}"] = _signature(method)
            if fields := set(_fields(typing.get_type_hints(method)["return"])):
                found[f"python Memory.{name}()"] = _entry(fields)
    return found


def _signature(thing):
    taken = [p for p in inspect.signature(thing).parameters.values() if p.name != "self"]
    return _entry(
        [p.name for p in taken],
        [p.name for p in taken if p.default is p.empty],
        [p.name for p in taken if p.kind is p.POSITIONAL_OR_KEYWORD],
    )


def _fields(hint, within="", depth=2):
    if inspect.isclass(hint) and not typing.get_args(hint) and issubclass(hint, BaseModel):
        for name, field in hint.model_fields.items() if depth else ():
            yield within + name
            yield from _fields(field.annotation, f"{within}{name}.", depth - 1)
    for part in typing.get_args(hint):
        yield from _fields(part, within, depth)


def _commands():
    root = get_command(build())
    found = {}
    for name, command in {"": root, **root.commands}.items():
        options = [p for p in command.params if p.param_type_name == "option"]
        arguments = {
            f"#{n}": p for n, p in enumerate(p for p in command.params if p not in options)
        }
        named = arguments | {flag: p for p in options for flag in (*p.opts, *p.secondary_opts)}
        needs = [key for key, p in named.items() if p.required]
        found[f"command fourfold {name}".strip()] = _entry(named, needs)
    return found


def _routes(keeper):
    routes = build_app(keeper, SERVER_NAMES).routes
    return {f"route {r.path}": _entry(r.methods or ()) for r in routes if "/static/" not in r.path}


async def _tools(keeper):
    found = {}
    for server in SERVER_NAMES:
        async with Client(build_server(keeper, server)) as client:
            tools = (await client.list_tools()).tools
        found[f"server {server}"] = _entry(tool.name for tool in tools)
        for tool in tools:
            takes, gives = tool.input_schema, tool.output_schema or {}
            found[f"tool {tool.name}"] = _entry(takes["properties"], takes.get("required", ()))
            found[f"tool {tool.name}()"] = _entry(gives.get("properties", ()))
    return found
