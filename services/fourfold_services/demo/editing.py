"""Plays the demo's last act: the guard reads an edit in a small, real git repository."""

import shutil
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from fourfold.memory import MemoryAPI
from fourfold.model.changes import Reason
from fourfold_services.check.guard import Guard
from fourfold_services.git.commands import output_lines, stream_output


class StoryCommit(BaseModel):
    at: datetime
    message: str
    text: str


class StoryEdit(BaseModel):
    say: str
    path: str
    old: str
    new: str
    commits: list[StoryCommit]


def check_edit(edit: StoryEdit, memory: MemoryAPI, folder: Path) -> list[Reason] | None:
    """Return the guard's warnings, as the edit hook gets them. None if git is not installed."""
    if not shutil.which("git"):
        return None
    # Unlike `git commit`, an import runs none of the user's hooks, and signs nothing.
    output_lines(folder, "init", "--quiet", "--template=")
    output_lines(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    script = "".join(_import_script(edit.path, commit) for commit in edit.commits)
    list(stream_output(folder, "fast-import", "--quiet", feed=script.encode()))
    before = edit.commits[-1].text
    reasons = Guard(folder).check_edit(
        memory, edit.path, before, before.replace(edit.old, edit.new)
    )
    return [reason for reason in reasons if reason.warning]


def _import_script(path: str, commit: StoryCommit) -> str:
    return (
        "commit refs/heads/main\n"
        f"committer Demo <demo@example.com> {commit.at.timestamp():.0f} +0000\n"
        f"data {len(commit.message.encode())}\n{commit.message}\n"
        f"M 644 inline {path}\ndata {len(commit.text.encode())}\n{commit.text}\n"
    )
