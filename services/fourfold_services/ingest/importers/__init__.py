"""Imports the files of other memory products."""

from pathlib import Path

from fourfold.memory import MemoryAPI
from fourfold.model.replies import Recorded
from fourfold_services.ingest.importers import memory_server


def load(memory: MemoryAPI, file: Path, author: str | None) -> Recorded:
    """Import a file in any format that `fourfold import` reads: ours, or the MCP memory
    server's.
    """
    if not memory_server.accepts(file):
        return memory.load(file)
    graph = memory_server.read(file)
    return memory.record(list(memory_server.drafts(graph, memory.subjects(), author)))
