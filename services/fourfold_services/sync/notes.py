"""Stores pages of text as git notes on a remote.

A git note must be attached to an object. Each page is attached to a blob of its own, its anchor,
and never to a commit, so no rebase or squash can orphan it. The tree keeps the anchors too, so that
`git notes prune` finds them.
"""

import hashlib
import subprocess
import sys
import time
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

from fourfold.errors import InputError, StoreError
from fourfold_services.git.commands import output_or_none, run

#: About 200,000 short notes. All of it is held in memory.
MAX_BYTES = 200 * 2**20
_ANCHORS = "anchors/"
#: The list of the repositories' names. It is in this folder so that no release reads it as a page.
_NAMES = f"{_ANCHORS}repositories"
#: `ls-remote --exit-code` ends with this when the remote lacks the ref.
_NO_SUCH_REF = 2


class RemoteNotes:
    def __init__(self, root: Path, remote: str | None, name: str) -> None:
        self.root, self.ref = root, f"refs/notes/{name.removeprefix('refs/notes/')}"
        if "\0" in name or output_or_none(root, "check-ref-format", self.ref) is None:
            raise InputError(f"--ref: {name!r:.60} cannot be the name of a git ref")
        self.remote = _choose_remote(root, remote)

    def fetch(self) -> str | None:
        """Fetch the notes ref. Returns its commit, or None if the remote has none yet."""
        listed = self._run("ls-remote", "--exit-code", "--", self.remote, self.ref)
        if listed.returncode == _NO_SUCH_REF:
            return None
        self._output_or_raise("ls-remote", listed)
        quiet = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        self._git(
            "fetch", *quiet, "--no-prune", "--refmap=", "--", self.remote, f"+{self.ref}:{self.ref}"
        )
        return self._git("rev-parse", "--verify", self.ref).decode().strip()

    def read(self, commit: str | None) -> dict[str, str]:
        """Return the pages of a commit.

        Each one's name has its anchor, which `git notes edit` takes.
        """
        rows = self._git("ls-tree", "-r", "-l", "-z", commit) if commit else b""
        listed = (row.decode(errors="replace").split(None, 4) for row in rows.split(b"\0") if row)
        blobs = [
            (sha, int(size), path.replace("/", ""))
            for _, type, sha, size, path in listed
            if type == "blob" and not path.startswith(_ANCHORS)
        ]
        if sum(size for _, size, _ in blobs) > MAX_BYTES:
            raise InputError(f"{self.ref} holds over {MAX_BYTES >> 20} MB: use the team service")
        wanted = "".join(f"{sha}\n" for sha, _, _ in blobs).encode()
        stream, pages = BytesIO(self._git("cat-file", "--batch", feed=wanted)), {}
        for _, size, anchor in blobs:
            stream.readline()
            try:
                pages[f"{self.ref}, note {anchor}"] = stream.read(size + 1)[:-1].decode("utf-8-sig")
            except UnicodeDecodeError:
                raise InputError(f"{self.ref}, note {anchor}: not UTF-8") from None
        return pages

    def names(self, commit: str | None) -> str:
        return (
            commit and output_or_none(self.root, "cat-file", "blob", f"{commit}:{_NAMES}")
        ) or ""

    def push(self, pages: Mapping[str, str], names: str, parent: str | None) -> str | None:
        """Push the pages, and return the remote's reason if it refuses.

        The push is never forced, so nobody's work is replaced.
        """
        outgoing = f"refs/fourfold/{self.ref}"
        author = output_or_none(self.root, "var", "GIT_COMMITTER_IDENT") or _anonymous_committer()
        script = [f"reset {outgoing}\ncommit {outgoing}\ncommitter {author}\n".encode()]
        script += [
            _fast_import_data("Sync Fourfold's notes\n"),
            f"from {parent}\n".encode() * bool(parent),
        ]
        script += [f"deleteall\nM 100644 inline {_NAMES}\n".encode(), _fast_import_data(names)]
        hashing = output_or_none(self.root, "rev-parse", "--show-object-format") or "sha1"
        for name, page in pages.items():
            anchor = f"fourfold page {name}\n"
            sha = hashlib.new(hashing, f"blob {len(anchor)}\0{anchor}".encode()).hexdigest()
            for path, text in ((sha, page), (f"{_ANCHORS}page-{name}", anchor)):
                script += [f"M 100644 inline {path}\n".encode(), _fast_import_data(text)]
        self._git("fast-import", "--quiet", "--force", feed=b"".join(script))
        commit = self._git("rev-parse", "--verify", outgoing).decode().strip()
        self._git("update-ref", "-d", outgoing)
        alone = ("--quiet", "--no-follow-tags", "--recurse-submodules=no", "--no-signed")
        done = self._run("push", *alone, "--", self.remote, f"{commit}:{self.ref}")
        if done.returncode:
            return _error_message(done)
        self._git("update-ref", self.ref, commit)
        return None

    def claim(self, project: str) -> None:
        """Bind this ref to one project. Two projects that shared a ref would mix their notes."""
        key = f"fourfold.{self.ref}.project"
        if (owner := output_or_none(self.root, "config", "--local", key)) is None:
            self._git("config", "--local", "--", key, project)
        elif owner != project:
            raise InputError(
                f"this clone syncs the project {owner} through {self.ref}, not {project}: "
                f"give another --ref, or run `git config --unset {key}`"
            )

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes:
        return self._output_or_raise(arguments[0], self._run(*arguments, feed=feed))

    def _output_or_raise(self, verb: str, done: "subprocess.CompletedProcess[bytes]") -> bytes:
        if done.returncode:
            raise StoreError(f"syncing with {self.remote}: git {verb}: {_error_message(done)}")
        return done.stdout

    def _run(self, *arguments: str, feed: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        # A person at a terminal may be asked for a password, as by any push.
        prompting = {"GIT_TERMINAL_PROMPT": "1"} if sys.stdin and sys.stdin.isatty() else {}
        return run(self.root, *arguments, feed=feed, variables=prompting)


def _choose_remote(root: Path, remote: str | None) -> str:
    known = (output_or_none(root, "remote") or "").splitlines()
    if not known:
        raise InputError(f"{root} has no remote to sync with: add one with `git remote add`")
    remote = remote or (known[0] if len(known) == 1 else "origin")
    if remote not in known:
        raise InputError(f"--remote: {remote!r:.60} is not one of {', '.join(known)}")
    return remote


def _fast_import_data(text: str) -> bytes:
    encoded = text.encode()
    return b"data %d\n%b\n" % (len(encoded), encoded)


def _anonymous_committer() -> str:
    return f"Fourfold <> {int(time.time())} +0000"


def _error_message(done: "subprocess.CompletedProcess[bytes]") -> str:
    said = done.stderr.decode(errors="replace").splitlines()
    return " ".join(" ".join(line for line in said if not line.startswith("hint:")).split())
