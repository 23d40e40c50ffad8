"""mem0 behind the least MCP server, with no LLM. It runs in the peers' own Python."""

import sys
from pathlib import Path

from mcp.server.fastmcp import FastMCP
from mem0 import Memory
from minilm import MiniLM

home = Path.home()
qdrant = {"path": str(home / "qdrant"), "on_disk": True, "embedding_model_dims": 384}
# Its OpenAI clients are made but never called: the embedder is replaced, and `infer` is off.
memory = Memory.from_config({"vector_store": {"provider": "qdrant", "config": qdrant}})
memory.embedding_model = MiniLM(*sys.argv[1:], threads=0)
server = FastMCP("mem0", log_level="ERROR")


@server.tool()
def add(content: str) -> str:
    return str(memory.add(content, user_id="team", infer=False))


@server.tool()
def search(query: str) -> str:
    return str(memory.search(query, top_k=10, filters={"user_id": "team"}))


server.run()
