"""Installs the hooks for each client and for git, and a block of instructions for the agent."""

import copy
import re
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fourfold import InputError
from fourfold_services.clients import git_hooks
from fourfold_services.clients.blocks import TextFile
from fourfold_services.clients.files import ConfigFile, EditedFile
from fourfold_services.clients.hook_formats import HOOK_FORMATS, HookFormat
from fourfold_services.clients.registration import installed_at
from fourfold_services.runtime.project import ProjectContext

PROGRAM = "fourfold-hook"
#: Where one of these exists, Claude Code does not read AGENTS.md.
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_IMPORTS_AGENTS = re.compile(r"(?<!\S)@(?:\.\.?/)?AGENTS\.md\b")
#: The matcher that release 0.1 installed.
_FORMER_MATCHER = "Edit|MultiEdit|Write|NotebookEdit"
_OUR_COMMAND = re.compile(rf"(?<![\w-]){PROGRAM}(?![\w/-])")
#: With `run`, these find a program in the project's own environment.
_RUNNERS = ("uv", "poetry", "pdm", "pipenv", "pixi", "hatch")

_AGENTS_BLOCK = """\
## Project memory

Fourfold remembers this project's requirements, decisions, incidents and conventions.

- At the start, `fourfold context` shows where the work was left.
- Before a task, call `cross_domain_context` with the task and its files.
- Afterwards, report the notes that helped with `cross_domain_use`, and keep what you learned or
  were corrected on with `cross_domain_capture`. Do not capture what you only recalled.
- If the work is unfinished, say where it stands with `cross_domain_hold`."""


@dataclass
class Installation:
    files: list[EditedFile] = field(default_factory=list)
    """The edited files, which the caller must save."""
    notices: list[str] = field(default_factory=list)


def install(
    project: ProjectContext, command: Sequence[str], clients: Sequence[str]
) -> Installation:
    """Prepare all the hooks' files. `command` is how to run fourfold, if the user has given it."""
    given, installation = _hook_command_from(command), Installation()
    if command and not given:
        installation.notices.append(
            f"--command does not tell how to run {PROGRAM}, so hooks use this one."
        )
    # With a team service these files get committed, so they must not hold this machine's path.
    program = given or ([PROGRAM] if project.service else _installed_hook_command())
    for client in clients:
        file = _hooks_file(project.root, HOOK_FORMATS[client], program, replace=bool(given))
        installation.files.append(file)
    if program == [PROGRAM] and not shutil.which(PROGRAM):
        installation.notices.append(f"The agent's hooks need {PROGRAM} on the PATH.")
    for path in _instruction_files(project.root):
        instructions = TextFile(path)
        instructions.put_block("<!-- fourfold:begin -->", _AGENTS_BLOCK, "<!-- fourfold:end -->")
        installation.files.append(instructions)
    _add_git_hooks(project, given, installation)
    return installation


def examine(project: ProjectContext) -> tuple[list[str], list[str]]:
    """Return the programs for which hooks are installed, and the reasons why any cannot run."""
    installed, faults = [], []
    for form in HOOK_FORMATS.values():
        table = ConfigFile(project.root / form.file).table("hooks") or {}
        listed = {event: table.get(event) for event in form.events}
        ours = {event: _our_hooks(form, e) for event, e in listed.items() if isinstance(e, list)}
        hooks = [hook for each in ours.values() for hook in each]
        installed += [form.name] * bool(hooks)
        if not all(map(_can_start, hooks)):
            faults.append(f"{form.file} names a {PROGRAM} that is gone")
        elif any(hook.get("async") for hook in hooks):
            faults.append(f"{form.file} has the hooks of an earlier release")
    folder = git_hooks.hooks_folder(project.checkout) if project.checkout else None
    scripts = [folder / name for name in git_hooks.NAMES] if folder else []
    for script in filter(Path.is_file, scripts):
        lines = list(filter(_OUR_COMMAND.search, script.read_text(errors="replace").splitlines()))
        installed += ["git"] * bool(lines and "git" not in installed)
        if not all(_can_start({"command": line.lstrip("( ")}) for line in lines):
            faults.append(f"{script} names a {PROGRAM} that is gone")
        elif lines and not git_hooks.can_run(script):
            faults.append(f"{script} is not executable; make it so, or remove it")
    if folder and "git" in installed and not (folder / "post-merge").exists():
        faults.append("git has no post-merge hook, so pulled commits are not ingested")
    return installed, faults


def _hooks_file(
    root: Path, form: HookFormat, program: Sequence[str], *, replace: bool
) -> ConfigFile:
    file = ConfigFile(root / form.file)
    # A launcher's failure must not block the agent either, as uv's exit status 2 would.
    command = f"{shlex.join([*program, *form.arguments])} || true"
    for key in form.keys.keys() - (file.table() or {}).keys():
        file.put((key,), form.keys[key])
    for event in form.events:
        entries = (file.table("hooks") or {}).get(event, [])
        if not isinstance(entries, list):
            raise InputError(f"{file.path}: hooks.{event} is not a list. Nothing was changed.")
        before = copy.deepcopy(entries)
        for entry in entries:
            for hook in (ours := _our_hooks(form, [entry])):
                hook.pop("async", None)  # What such a hook says arrives a turn late.
                hook["command"] = command if replace or not _can_start(hook) else hook["command"]
            alone = ours and ours == form.hooks_in(entry)
            if alone and entry.get("matcher") == _FORMER_MATCHER:
                entry["matcher"] = form.events[event]
        if not _our_hooks(form, entries):
            entries.append(form.entry(event, command))
        if entries != before:
            file.put(("hooks", event), tuple(entries))  # A list would be written on one line.
    return file


def _instruction_files(root: Path) -> list[Path]:
    """Return AGENTS.md, and also Claude Code's own file if that would hide it."""
    agents = root / "AGENTS.md"
    own = [path for name in _CLAUDE_FILES if (path := root / name).is_file()]
    shown = any(
        path.resolve() == agents.resolve()
        or _IMPORTS_AGENTS.search(path.read_text(encoding="utf-8", errors="replace"))
        for path in own
    )
    return [agents] if shown else [agents, *own[:1]]


def _add_git_hooks(
    project: ProjectContext, given: Sequence[str], installation: Installation
) -> None:
    checkout = project.checkout
    if not checkout or not (folder := git_hooks.hooks_folder(checkout)):
        installation.notices.append("This is not a git repository, so it gets no git hooks.")
        return
    run = f"{shlex.join(given or _installed_hook_command())} post-commit </dev/null >/dev/null 2>&1"
    # A launcher is slow to start, so run it in the background and let the commit finish.
    line = f"({run} &)" if len(given) > 1 else f"{run} || true"
    files, notices = git_hooks.install(checkout, folder, line)
    installation.files += files
    installation.notices += notices


def _hook_command_from(command: Sequence[str]) -> list[str]:
    """Derive the hook's command from the one that runs fourfold. Empty if that is not possible."""
    if not command or Path(command[-1]).stem != "fourfold":
        return []
    *launcher, program = command
    name = Path(launcher[0]).stem if launcher else ""
    # Without --from, uvx would take the hook's name for that of another package.
    if name == "uvx" and not any(word.startswith("--from") for word in launcher):
        launcher += ["--from", "fourfold"]
    elif launcher and name != "uvx" and not (name in _RUNNERS and launcher[1:2] == ["run"]):
        return []
    return [*launcher, PROGRAM.join(program.rsplit("fourfold", 1))]


def _installed_hook_command() -> list[str]:
    if (found := installed_at(PROGRAM)) is None:
        raise InputError(f"cannot tell where {PROGRAM} is installed: install fourfold again")
    return [found.as_posix()]


def _our_hooks(form: HookFormat, entries: Sequence[object]) -> list[dict[str, Any]]:
    hooks = (hook for entry in entries for hook in form.hooks_in(entry) if isinstance(hook, dict))
    return [hook for hook in hooks if _OUR_COMMAND.search(str(hook.get("command")))]


def _can_start(hook: dict[str, Any]) -> bool:
    """Whether a hook's program exists. A command that only a shell can expand is assumed to."""
    try:
        program = shlex.split(str(hook["command"]))[0]
    except ValueError:
        return False
    return any(sign in program for sign in "$=~") or shutil.which(program) is not None
