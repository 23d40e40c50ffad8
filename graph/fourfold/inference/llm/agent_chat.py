"""What the back ends that run the user's installed agent share: finding it, and running it once."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from fourfold.inference.llm.faults import Fault, Kind
from fourfold.inference.llm.interface import (
    BYTES_PER_TOKEN,
    Chat,
    ChatReply,
    ChatRequest,
    TokenCount,
)
from fourfold.inference.llm.options import LLM
from fourfold.text.agent_mentions import escape_mentions
from fourfold.text.pieces import clip
from fourfold.text.secrets import mask

#: Claude Code adds about 300 tokens of its own to a request, and Codex the user's own AGENTS.md.
_ADDED_TOKENS = 1_000
#: These hold Fourfold's secrets, or tie a program to the project and the agent that started us.
_WITHHELD = re.compile(r"FOURFOLD_.*|CLAUDECODE|CLAUDE_PROJECT_DIR|CLAUDE_CODE_SSE_PORT|(OLD)?PWD")
_SIGNED_OUT = re.compile(r"\b401\b|not logged in|/login|unauthorized|(sign|log) in again", re.I)
_CAUSES: tuple[tuple[Kind, str], ...] = (
    (
        "setup",
        r"unknown (option|configuration|feature)|unexpected argument|unrecognized subcommand",
    ),
    ("rate limit", r"\b429\b|rate.limit|usage limit|hit your .*limit"),
    ("too long", r"prompt is too long|context window"),
    ("cut off", r"output token maximum"),
    ("refused", r"\b40[234]\b|credit balance"),
)


class AgentChat(Chat):
    """Serves `agent/PROGRAM` and `agent/PROGRAM/MODEL`, with the agent's own sign-in."""

    program: ClassVar[str]
    sign_in: ClassVar[str]
    """The command with which a user signs in."""

    def __init__(self, options: LLM) -> None:
        self._timeout = options.timeout
        self._model = "".join(options.model.split("/", 2)[2:])
        # A relative entry of PATH would find a program that came with a clone.
        folders = [folder for folder in os.get_exec_path() if Path(folder).is_absolute()]
        if not (path := shutil.which(self.program, path=os.pathsep.join(folders))):
            raise Fault("setup", f"{options.model} needs `{self.program}`, which is not on PATH")
        self._path = path

    def ceiling(self, request: ChatRequest) -> TokenCount:
        most = super().ceiling(replace(request, reasoning=True))
        return TokenCount(most.input + _ADDED_TOKENS, most.output)

    def complete(self, request: ChatRequest, *, structured: bool) -> ChatReply:
        # Claude Code would hold a reply to a schema by means of a tool, so it is only described.
        told = f"{request.instructions}\n\nThe reply's JSON Schema: {json.dumps(request.schema)}"
        with _private_folder() as folder:
            (instructions := folder / "instructions.md").write_text(told, "utf-8")
            reply = self._ask(replace(request, data=escape_mentions(request.data)), instructions)
        # A provider may report no usage, and a budget must hold there too.
        tokens = TokenCount(
            reply.tokens.input or request.likely.input,
            reply.tokens.output or len(reply.text) // BYTES_PER_TOKEN["likely"],
        )
        return replace(reply, tokens=tokens)

    @abstractmethod
    def _ask(self, request: ChatRequest, instructions: Path) -> ChatReply:
        """Run the program on the request's data. Other files may be put beside `instructions`."""

    def _run(
        self, arguments: Sequence[str], stdin: str = "", variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        """Run the program in an empty folder, and leave none of its processes behind."""
        inherited = {k: v for k, v in os.environ.items() if not _WITHHELD.fullmatch(k)}
        with (
            _private_folder() as folder,
            subprocess.Popen(
                [self._path, *arguments],
                cwd=folder,
                env={**inherited, **(variables or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            ) as process,
        ):
            try:
                out, errors = process.communicate(stdin, self._timeout)
            except BaseException as error:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise Fault("time-out", f"no reply within {self._timeout:g} s") from None
                raise
        return subprocess.CompletedProcess(arguments, process.returncode, out, errors)

    def _fault(self, said: str) -> Fault:
        """Return the fault that the program's own words describe."""
        lines = (line for line in said.splitlines() if not line.startswith("WARNING"))
        said = " ".join(lines).strip() or "it gave no reply"
        detail = f"{self.program}: {clip(mask(said), 240)}"
        if _SIGNED_OUT.search(said):
            return Fault("refused", f"{self.program} is not signed in; run `{self.sign_in}`")
        for kind, words in _CAUSES:
            if re.search(words, said, re.I):
                return Fault(
                    kind, f"{detail}; update {self.program}" if kind == "setup" else detail
                )
        return Fault("unreachable", detail)


def json_objects(output: str) -> Iterator[dict[str, Any]]:
    """Yield the objects in JSON Lines, also from a list. Other lines are passed over."""
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            yield from (
                v for v in (value if isinstance(value, list) else [value]) if type(v) is dict
            )


def token_sum(usage: object, *names: str) -> int:
    counts = [usage.get(name) for name in names] if isinstance(usage, dict) else []
    return sum(count for count in counts if isinstance(count, int) and count > 0)


@contextmanager
def _private_folder() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="fourfold-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    except OSError as error:
        raise Fault("setup", f"the agent cannot be run: {error}") from None
