"""Installs the git hooks that run an ingest whenever the checked-out branch moves."""

import os
import re
from pathlib import Path

from fourfold_services.clients.blocks import TextFile
from fourfold_services.git.checkout import Checkout
from fourfold_services.git.commands import output_or_none

#: Git runs no `post-commit` for a merge or a pull, nor for `git am`. A pull that rebases may make
#: no commit, and ends with `post-rewrite`.
NAMES = ("post-commit", "post-merge", "post-rewrite", "post-applypatch")

_SHELL = re.compile(rb"#!.*\b(?:ba|da|z|k|a)?sh\b")


def hooks_folder(checkout: Checkout) -> Path | None:
    # Git's answer honours core.hooksPath.
    if not (folder := output_or_none(checkout.root, "rev-parse", "--git-path", "hooks")):
        return None
    hooks = Path(os.path.normpath(checkout.root / folder))
    # Husky regenerates its `_` folder, whose scripts call the hooks in the folder above.
    return hooks.parent if hooks.parts[-2:] == (".husky", "_") else hooks


def install(checkout: Checkout, folder: Path, line: str) -> tuple[list[TextFile], list[str]]:
    """Return the hook files with `line` added, not yet saved, and a notice for each one skipped."""
    if cause := _folder_obstacle(checkout, folder):
        return [], [f"{cause}. To ingest new commits, have {', '.join(NAMES)} run: {line}"]
    files, notices = [], []
    for name in NAMES:
        if cause := _file_obstacle(folder / name):
            notices.append(f"{folder / name} {cause}, and was left as it is. Have it run: {line}")
        else:
            files.append(TextFile(folder / name, script=True))
            files[-1].put_block("# fourfold:begin", line, "# fourfold:end")
    return files, notices


def can_run(hook: Path) -> bool:
    return os.access(hook, os.X_OK) or hook.parent.name == ".husky"


def _folder_obstacle(checkout: Checkout, folder: Path) -> str | None:
    if folder.exists() and not folder.is_dir():
        return f"Git's hooks are switched off (core.hooksPath is {folder})"
    own = (checkout.root, checkout.main_root, checkout.common_dir)
    setting = (
        output_or_none(checkout.root, "config", "--show-scope", "--type=path", "core.hooksPath")
        or ""
    )
    scope, _, value = setting.partition("\t")
    for_all = scope in ("global", "system") and Path(value).is_absolute()
    if for_all or not any(map(folder.resolve().is_relative_to, own)):
        return f"Other repositories may share the hooks in {folder}, so they were left as they are"
    return None


def _file_obstacle(hook: Path) -> str | None:
    if hook.is_symlink():
        return "is a link, perhaps to a script that other hooks share"
    if not hook.exists():
        return None
    if not can_run(hook):
        return "is switched off (not executable)"
    with hook.open("rb") as stream:
        first = stream.readline(200)
    is_other = b"\0" in first or (first.startswith(b"#!") and not _SHELL.match(first))
    return "is not a shell script" if is_other else None
