"""Checks the set-up around the memory: settings, git, clients and hooks."""

import os
import shutil
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from importlib.util import find_spec

from fourfold import InputError
from fourfold.inference.llm.backends import open_chat
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.options import is_agent
from fourfold_services.clients import hook_install
from fourfold_services.clients.registration import CLIENTS, can_start, registered_entries
from fourfold_services.config.settings import PREFIX, Settings
from fourfold_services.doctor.report import Check
from fourfold_services.git.position import is_shallow
from fourfold_services.runtime.project import ProjectContext

#: A variable whose name is less similar to a setting's is the user's own, not a typo.
_TYPO_SIMILARITY = 0.8


def checks(project: ProjectContext) -> Iterator[Check]:
    parts: dict[str, Callable[[ProjectContext], Iterator[Check]]] = {
        "settings": _check_settings,
        "git": _check_git,
        "clients": _check_clients,
        "hooks": _check_hooks,
    }
    for name, part in parts.items():
        try:
            yield from part(project)
        except (InputError, OSError) as error:
            yield Check(name=name, state="problem", says=str(error))


def _check_settings(project: ProjectContext) -> Iterator[Check]:
    """Warn of likely mistakes. Invalid settings would have stopped the command before this."""
    known = [PREFIX + name.upper() for name in Settings.model_fields]
    names = [name.removeprefix(PREFIX) for name in known]
    for variable in sorted(os.environ):
        if variable.startswith(PREFIX) and variable not in known:
            for near in get_close_matches(
                variable.removeprefix(PREFIX), names, 1, _TYPO_SIMILARITY
            ):
                says = f"{variable} is not a setting: did you mean {PREFIX}{near}?"
                yield Check(name="settings", state="warning", says=says)
    if notice := project.trust_notice:
        yield Check(name="settings", state="warning", says=notice)
    if project.llm and is_agent(project.llm.model):
        try:
            open_chat(project.llm)
        except Fault as fault:
            yield Check(name="settings", state="problem", says=f"llm {fault}")
    elif project.llm and not find_spec("litellm"):
        says = "llm is set, and needs `pip install 'fourfold[llm]'`"
        yield Check(name="settings", state="problem", says=says)
    yield Check(name="settings", state="ok", says=f"the project is {project.settings.project}")


def _check_git(project: ProjectContext) -> Iterator[Check]:
    if not shutil.which("git"):
        says = "not on the PATH: ingest reads files without their history, and sync cannot run"
    elif not project.checkout:
        says = f"{project.root} is not a repository that git can read, so it has no history"
    elif is_shallow(project.root):
        says = "this clone is shallow: `git fetch --unshallow` gets the rest of its history"
    else:
        yield Check(name="git", state="ok", says=f"the repository is {project.repo}")
        return
    yield Check(name="git", state="warning", says=says)


def _check_clients(project: ProjectContext) -> Iterator[Check]:
    found = {name: registered_entries(project.root, client) for name, client in CLIENTS.items()}
    for name, entries in found.items():
        file = CLIENTS[name].file
        if broken := [entry for entry in entries if not can_start(entry)]:
            says = f"{file} starts {broken[0].get('command')}, which is gone: run `fourfold init`"
            yield Check(name="clients", state="problem", says=says)
        elif entries:
            yield Check(name="clients", state="ok", says=f"registered with {name}, in {file}")
    if not any(found.values()):
        says = "no client of this repository has Fourfold: run `fourfold init`"
        yield Check(name="clients", state="warning", says=says)


def _check_hooks(project: ProjectContext) -> Iterator[Check]:
    installed, faults = hook_install.examine(project)
    for fault in faults:
        yield Check(name="hooks", state="problem", says=f"{fault}: run `fourfold init --hooks`")
    if not faults:
        says = f"installed for {' and '.join(installed)}" if installed else "not installed"
        yield Check(name="hooks", state="ok", says=says)
