"""Installs the hooks for Claude Code and git, and a block in AGENTS.md for other clients."""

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
from fourfold_services.clients.registration import installed_at
from fourfold_services.runtime.project import ProjectContext

PROGRAM = "fourfold-hook"
_CLAUDE_FILE = ".claude/settings.json"
_EVENTS: dict[str, dict[str, str]] = {
    "SessionStart": {},
    "PreToolUse": {"matcher": "Edit|MultiEdit|Write|NotebookEdit"},
    "PostToolUse": {"matcher": "Read"},
    "UserPromptSubmit": {},
    "PreCompact": {},
    "SessionEnd": {},
}
#: Claude Code's timeout is a last resort: the hook gives up sooner by itself.
_TIMEOUT_SECONDS = 10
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


def install(project: ProjectContext, command: Sequence[str], *, claude: bool) -> Installation:
    """Prepare all the hooks' files. `command` is how to run fourfold, if the user has given it."""
    given, installation = _hook_command_from(command), Installation()
    if command and not given:
        installation.notices.append(
            f"--command does not tell how to run {PROGRAM}, so hooks use this one."
        )
    if claude:
        # With a team service these files get committed, so they must not hold this machine's path.
        program = given or ([PROGRAM] if project.service else _installed_hook_command())
        installation.files.append(_claude_settings(project.root, program, replace=bool(given)))
        if program == [PROGRAM] and not shutil.which(PROGRAM):
            installation.notices.append(f"Claude Code's hooks need {PROGRAM} on the PATH.")
    agents = TextFile(project.root / "AGENTS.md")
    agents.put_block("<!-- fourfold:begin -->", _AGENTS_BLOCK, "<!-- fourfold:end -->")
    installation.files.append(agents)
    _add_git_hooks(project, given, installation)
    return installation


def examine(project: ProjectContext) -> tuple[list[str], list[str]]:
    """Return the programs for which hooks are installed, and the reasons why any cannot run."""
    installed, faults = [], []
    table = ConfigFile(project.root / _CLAUDE_FILE).table("hooks") or {}
    groups = {event: table[event] for event in _EVENTS if isinstance(table.get(event), list)}
    ours = [(e, h) for e, each in groups.items() for g in each for h in _hooks_in(g) if _is_ours(h)]
    if ours:
        installed.append("Claude Code")
    if not all(_can_start(hook) for _, hook in ours):
        faults.append(f"{_CLAUDE_FILE} names a {PROGRAM} that is gone")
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


def _claude_settings(root: Path, program: Sequence[str], *, replace: bool) -> ConfigFile:
    file = ConfigFile(root / _CLAUDE_FILE)
    # A launcher's failure must not block the agent either, as uv's exit status 2 would.
    command = f"{shlex.join(program)} || true"
    for event, matcher in _EVENTS.items():
        groups = (file.table("hooks") or {}).get(event, [])
        if not isinstance(groups, list):
            raise InputError(f"{file.path}: hooks.{event} is not a list. Nothing was changed.")
        ours = [hook for group in groups for hook in _hooks_in(group) if _is_ours(hook)]
        outdated = [h for h in ours if h["command"] != command and (replace or not _can_start(h))]
        for hook in outdated:
            hook["command"] = command
        if not ours:
            hook = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
            # This hook prints nothing, so the agent need not wait.
            background = {"async": True} if event == "PostToolUse" else {}
            groups.append({**matcher, "hooks": [hook | background]})
        if outdated or not ours:
            file.put(("hooks", event), tuple(groups))  # A list would be written on one line.
    return file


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


def _hooks_in(group: object) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and bool(_OUR_COMMAND.search(str(hook.get("command"))))


def _can_start(hook: dict[str, Any]) -> bool:
    """Whether a hook's program exists. A command that only a shell can expand is assumed to."""
    try:
        program = shlex.split(str(hook["command"]))[0]
    except ValueError:
        return False
    return any(sign in program for sign in "$=~") or shutil.which(program) is not None
