"""The text of docs/commands.md, from the commands' own help. `cog -r docs/commands.md` runs it."""

from inspect import cleandoc

from typer.main import get_command

from fourfold_services.cli.main import SECTIONS, build

_SHARED = ("store", "project", "model", "root")


def reference() -> str:
    commands = get_command(build()).commands
    shared = [p for p in commands["why"].params if p.name in _SHARED]
    parts = [_rows(shared)]
    for heading, names in SECTIONS.items():
        parts.append(f"## {heading}")
        for name in names:
            parts += [f"### {name}", *_described(name, commands[name])]
            for subname, subcommand in getattr(commands[name], "commands", {}).items():
                parts += _described(f"{name} {subname}", subcommand)
    return "\n\n".join(filter(None, parts))


def _described(name, command) -> list[str]:
    own = [p for p in command.params if p.name not in (*_SHARED, "as_json")]
    usage = " ".join(["fourfold", name, *(_name(p) for p in own if _is_argument(p))])
    return [f"`{usage}`: {cleandoc(command.help)}", _rows(own)]


def _rows(parameters) -> str:
    return "\n".join(f"- `{_name(p)}`: {p.help}{_default(p)}" for p in parameters if p.help)


def _name(parameter) -> str:
    if not _is_argument(parameter):
        value = "" if parameter.is_flag else parameter.metavar or "TEXT"
        return f"{parameter.opts[0]} {value}".strip()
    name = (parameter.metavar or parameter.name.upper()) + "..." * (parameter.nargs == -1)
    return name if parameter.required else f"[{name}]"


def _default(parameter) -> str:
    return f" Default: {parameter.default}." if parameter.default else ""


def _is_argument(parameter) -> bool:
    return parameter.param_type_name == "argument"
