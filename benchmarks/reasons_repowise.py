"""What repowise answers to a question, through its tool `get_why` and with no key.

To install it:

    uv venv peer && uv pip install -p peer/bin/python repowise==0.59.0
"""

import os
from collections.abc import Iterator
from pathlib import Path

from mcp import StdioServerParameters

from benchmarks.checkouts import Checkout, output_of
from benchmarks.contenders import Contender

#: An object of its reply that has one of these is a decision, a comment, a commit or a page.
_TEXTS = {"decision", "rationale", "comment", "message", "snippet", "recorded"}


def indexed(program: Path, checkout: Checkout) -> Contender:
    """Index a checkout, which repowise writes to, and return its server."""
    home = checkout.store.with_name("home")
    home.mkdir(exist_ok=True)
    # None of the user's keys or settings, and nothing sent anywhere.
    quiet = dict.fromkeys(["DO_NOT_TRACK", "REPOWISE_TELEMETRY_DISABLED", "REPOWISE_OFFLINE"], "1")
    variables = {"HOME": str(home), "PATH": os.environ["PATH"]} | quiet
    options = "--yes", "--no-prose", "--no-editor-setup", "--no-hook"
    if not (checkout.root / ".repowise" / "state.json").exists():
        output_of(program, "init", *options, cwd=checkout.root, env=variables)
    start = StdioServerParameters(
        command=str(program), args=["mcp", str(checkout.root)], env=variables, cwd=checkout.root
    )
    return Contender("repowise", start, {"traverse": _get_why})


def _get_why(asked: dict) -> tuple[str, dict]:
    """It has no question about a line, so it is asked about the line's file."""
    path, _, line = asked["question"].rpartition(":")
    return "get_why", {"query": path if line.isdigit() else asked["question"]}


def passages(reply: object) -> Iterator[str]:
    """Yield the whole text of each thing that a reply quotes, in the reply's order."""
    if isinstance(reply, dict) and any(isinstance(reply.get(name), str) for name in _TEXTS):
        yield "\n".join(_strings(reply))
    elif isinstance(reply, dict | list):
        for part in reply.values() if isinstance(reply, dict) else reply:
            yield from passages(part)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
