"""The `console` blocks of a page: commands after `$ `, each followed by its output.

In an output, `…` stands for any text. Tokens, confidences and the scratch folder's path vary, and
are written the same way on both sides before they are compared.
"""

import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tests.support.command import attempt

_BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.S)
_EXAMPLE = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.M)
#: A terminal shows these as bars that disappear.
_PROGRESS = re.compile(r"^[\w ]+: [\d,]+ of [\d,]+\n", re.M)
_TOKEN = re.compile(r"ff_[0-9a-f]{12}_[0-9a-f]{64}")
_VARYING = re.compile(r"\b[0-9a-f]{12}\b|\b0\.\d+|\d+%")
_NEEDS_A_SHELL = re.compile(r"[|>&$]")


@dataclass(frozen=True)
class Example:
    command: str
    output: str

    def matches(self, actual: str) -> bool:
        pattern = ".*".join(map(re.escape, _comparable(self.output).split("…")))
        return re.fullmatch(pattern, _comparable(actual)) is not None

    def updated(self, actual: str) -> "Example":
        """An output that was cut short keeps its length."""
        if self.matches(actual):
            return self
        if self.output.endswith("\n…\n"):
            kept = actual.splitlines(keepends=True)[: self.output.count("\n") - 1]
            actual = "".join(kept) + "…\n"
        return Example(self.command, actual)


def examples_in(page: str) -> list[Example]:
    return [Example(*found) for block in _BLOCK.findall(page) for found in _EXAMPLE.findall(block)]


def with_examples(page: str, examples: list[Example]) -> str:
    texts = (f"$ {example.command}\n{example.output}" for example in examples)
    return _BLOCK.sub(lambda block: _EXAMPLE.sub(lambda _: next(texts), block[0]), page)


def output_of(command: str) -> str:
    """Run in the current folder. A plain command runs in this process, which is quicker."""
    if command.startswith("fourfold ") and not _NEEDS_A_SHELL.search(command):
        done = attempt(*shlex.split(command)[1:])
        status, output = done.exit_code, done.output
    else:
        shell = subprocess.run(
            ["bash", "-c", f"exec 2>&1; {command}"], stdout=subprocess.PIPE, encoding="utf-8"
        )
        status, output = shell.returncode, shell.stdout
    assert status == 0, f"{command}: {output}"
    output = _TOKEN.sub("ff_…", _PROGRESS.sub("", output))
    # A long path may be wrapped anywhere.
    return re.sub("\n?".join(map(re.escape, str(Path.cwd().parent))), "~", output)


def _comparable(output: str) -> str:
    """Without spaces, since the length of the scratch folder's path moves the line breaks."""
    return "".join(_VARYING.sub("N", output).split())
