"""The servers that are timed, how each is started, and what each call is named."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mcp import StdioServerParameters
from tokenizers import Tokenizer

from benchmarks.notes import FULL_MODEL
from fourfold.inference.embedding.files import locate

SERVERS = Path(__file__).with_name("servers")
PROGRAM = shutil.which("fourfold", path=sysconfig.get_path("scripts")) or "fourfold"
QUIET = {"ORT_DISABLE_TELEMETRY": "1"}
Call = tuple[str, dict]


@dataclass(frozen=True)
class Contender:
    name: str
    start: StdioServerParameters
    calls: dict[str, Callable[[dict], Call]]
    """By operation. Each takes a note, or a `question` with a `domain`."""
    fill: bool = False
    """It gets its notes one call at a time."""


def floor() -> Contender:
    start = StdioServerParameters(command=sys.executable, args=[str(SERVERS / "floor.py")])
    return Contender(
        "floor",
        start,
        {
            "search": lambda asked: ("nothing", {"text": asked["question"]}),
            "add": lambda note: ("nothing", {"text": note["content"]}),
        },
    )


def fourfold(store: str, project: str, folder: Path) -> Contender:
    variables = os.environ | {"FOURFOLD_STORE": store, "FOURFOLD_PROJECT": project}
    return Contender(
        "fourfold",
        StdioServerParameters(command=PROGRAM, args=["serve"], env=variables, cwd=folder),
        {
            "search": lambda asked: (f"{asked['domain']}_search", {"query": asked["question"]}),
            "traverse": lambda asked: ("cross_domain_traverse", {"question": asked["question"]}),
            "add": lambda note: (
                f"{note['domain']}_add",
                {name: value for name, value in note.items() if name != "domain"},
            ),
        },
    )


def peers(python: Path, folder: Path) -> list[Contender]:
    """Set up the other servers. Each gets its own folder and the same model files, and runs
    offline.
    """
    network, tokenizer = locate(FULL_MODEL)
    model = folder / "service/.cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    model.mkdir(parents=True)
    (folder / "mem0").mkdir()
    shutil.copy(network, model / "model.onnx")
    # As published, the tokenizer pads to 128 tokens, which would slow the peer for nothing.
    unpadded = Tokenizer.from_file(str(tokenizer))
    unpadded.no_padding()
    unpadded.save(str(model / "tokenizer.json"))
    mem0 = StdioServerParameters(
        command=str(python),
        args=[str(SERVERS / "with_mem0.py"), str(network), str(tokenizer)],
        env={"HOME": str(folder / "mem0"), "MEM0_TELEMETRY": "False", "OPENAI_API_KEY": "unused"}
        | QUIET,
    )
    off = ("MDNS_ENABLED", "HTTP_ENABLED", "SEMANTIC_DEDUP_ENABLED", "MEMORY_ONNX_ALLOW_DOWNLOAD")
    service = StdioServerParameters(
        command=str(python.with_name("memory")),
        args=["server"],
        env={"HOME": str(folder / "service"), "MCP_MEMORY_USE_ONNX": "true", "HF_HUB_OFFLINE": "1"}
        | QUIET
        | {f"MCP_{name}": "false" for name in off},
    )
    return [
        Contender("mem0", mem0, _plain("search", "add"), fill=True),
        Contender(
            "mcp-memory-service", service, _plain("memory_search", "memory_store"), fill=True
        ),
    ]


def _plain(search: str, add: str) -> dict[str, Callable[[dict], Call]]:
    return {
        "search": lambda asked: (search, {"query": asked["question"]}),
        "add": lambda note: (add, {"content": note["content"]}),
    }
