"""Throw-away checkouts of the repositories in `data/`, each with a store of its own."""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.contenders import PROGRAM
from benchmarks.reasons_labels import repositories

PROJECT = "default"


def output_of(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        shown, cause = " ".join(map(str, command)), done.stderr.decode(errors="replace")
        raise SystemExit(f"{shown} failed in {cwd}:\n{cause}")
    return done.stdout.decode(errors="replace")


def clone_of(name: str, clones: Path) -> Path:
    if not (clones / name).is_dir():
        raise SystemExit(f"Clone {repositories()[name].source} to {clones / name} first.")
    return (clones / name).resolve()


@dataclass(frozen=True)
class Checkout:
    root: Path
    store: Path

    @classmethod
    def at(cls, revision: str, name: str, clones: Path, folder: Path) -> "Checkout":
        """Check out a revision in the folder, or reset the checkout that is there."""
        checkout = cls(folder / "checkout" / name, folder / "memory.db")
        if not checkout.root.exists():
            clone, source = clone_of(name, clones), repositories()[name].source
            folder.mkdir(parents=True, exist_ok=True)
            output_of("git", "clone", "--shared", "--no-checkout", clone, checkout.root, cwd=folder)
            # Nothing may lead to commits after the revision: not a remote's branch, nor a tag.
            checkout.git("remote", "remove", "origin")
            checkout.git("remote", "add", "origin", f"https://github.com/{source}.git")
            checkout.git("branch", "-M", "main")
            checkout.git("tag", "-d", *checkout.git("tag", "--no-merged", revision).split())
        checkout.reset(revision)
        return checkout

    @classmethod
    def ingested(cls, name: str, clones: Path, scratch: Path) -> "Checkout":
        checkout = cls.at(repositories()[name].commit, name, clones, scratch / name)
        checkout.fourfold("ingest", ".")
        return checkout

    def reset(self, revision: str = "HEAD") -> None:
        self.git("reset", "--hard", revision)

    def git(self, *arguments: str) -> str:
        return output_of("git", *arguments, cwd=self.root)

    def fourfold(self, *arguments: str) -> str:
        own = {"FOURFOLD_STORE": str(self.store), "FOURFOLD_PROJECT": PROJECT}
        return output_of(PROGRAM, *arguments, cwd=self.root, env=os.environ | own)


def command_line(description: str | None) -> argparse.ArgumentParser:
    """Declare the options that the benchmarks on real repositories share."""
    names = list(repositories())
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--clones", type=Path, required=True, help="has a clone under each name")
    parser.add_argument("--repositories", nargs="+", choices=names, default=names)
    parser.add_argument("--keep", type=Path, help="a folder for checkouts and stores, to reuse")
    return parser


@contextmanager
def scratch_folder(keep: Path | None) -> Iterator[Path]:
    if keep:
        yield keep.resolve()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch)


def group_of(name: str) -> str:
    return f"all {repositories()[name].group}"


def print_shares(heading: str, outcomes: dict[str, list[bool]]) -> None:
    print(heading, flush=True)
    for what, right in sorted(outcomes.items()):
        print(f"  {what:58}{sum(right):4}/{len(right):<4}{sum(right) / len(right):.2f}", flush=True)
