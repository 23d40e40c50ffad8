"""Real git repositories for tests, with a clock that moves a day at each commit."""

import os
import subprocess
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path

FIRST_DAY = datetime(2024, 1, 1, 12, tzinfo=UTC)


class Repository:
    def __init__(self, root: Path, *, create: bool = True) -> None:
        self.root = root
        self.time = FIRST_DAY
        if create:
            root.mkdir(parents=True, exist_ok=True)
            self.git("init", "-qb", "main")

    def git(self, *arguments: str, author: str = "Ada", feed: bytes = b"") -> str:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for role in ("AUTHOR", "COMMITTER"):
            environment[f"GIT_{role}_NAME"] = author
            environment[f"GIT_{role}_EMAIL"] = "someone@example.invalid"
            environment[f"GIT_{role}_DATE"] = self.time.isoformat()
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env=environment,
            input=feed,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode().strip()

    def write(self, files: Mapping[str, str | bytes | None]) -> None:
        """None deletes a file."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(
        self,
        message: str,
        files: Mapping[str, str | bytes | None] | None = None,
        author: str = "Ada",
    ) -> str:
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message, author=author)
        return self._tick()

    def rename(self, old: str, new: str) -> str:
        return self.commit(f"Move {old}", {new: (self.root / old).read_bytes(), old: None})

    def merge(self, branch: str, message: str) -> str:
        self.git("merge", "-q", "--no-ff", "-m", message, branch)
        return self._tick()

    def clone(self, root: Path, *options: str) -> "Repository":
        self.git("clone", "-q", *options, self.root.as_uri(), str(root))
        clone = Repository(root, create=False)
        clone.time = self.time
        return clone

    def _tick(self) -> str:
        self.time += timedelta(days=1)
        return self.git("rev-parse", "HEAD")
