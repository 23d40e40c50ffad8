"""Times search, traverse and add as a client sees them, over MCP stdio, beside the floor.

The floor is a call that does nothing, plus one embedding of the same text on one thread. The
servers take turns, a few calls each, so that whatever else the machine does falls on all alike.

To install the other memory servers that it compares with:

    micromamba create -p peers -c conda-forge python=3.12
    uv pip install -p peers/bin/python mem0ai==2.2.1 mcp-memory-service==12.4.0 \\
        onnxruntime "tokenizers<1"
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from itertools import cycle
from pathlib import Path

import anyio
import psutil
from mcp import Client
from mcp.client.stdio import stdio_client

from benchmarks import contenders
from benchmarks.contenders import Contender
from benchmarks.notes import FULL_MODEL, History
from benchmarks.servers.minilm import MiniLM
from fourfold import Memory
from fourfold.inference.embedding.files import locate
from fourfold.model.vocabulary import DOMAIN_NAMES

IN_A_TURN = 10
LOG = Path(tempfile.gettempdir(), "fourfold-speed.log")
Times = dict[tuple[str, str], list[float]]


def fill(store: str, project: str, notes: list[dict], folder: Path) -> None:
    """Import the notes with the command line, unless the project has them from an earlier run."""
    with Memory(store, project, model=None) as memory:
        held = sum(sum(kinds.values()) for kinds in memory.status().notes.values())
    if held < 0.9 * len(notes):
        file = folder / "notes.jsonl"
        file.write_text("".join(json.dumps(note) + "\n" for note in notes))
        began = time.perf_counter()
        command = [contenders.PROGRAM, "import", str(file), "--store", store, "--project", project]
        subprocess.run(command, check=True, capture_output=True)
        seconds, used = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        print(
            f"import of {len(notes):,} notes: {seconds:.1f} s, "
            f"{used.ru_utime + used.ru_stime:.1f} s of CPU, at most {used.ru_maxrss / 1e3:.0f} MB"
        )


async def connect(stack: AsyncExitStack, contender: Contender) -> Client:
    log = stack.enter_context(LOG.open("a"))
    client = await stack.enter_async_context(
        Client(stdio_client(contender.start, log), mode="legacy")
    )
    await client.list_tools()
    return client


async def call(client: Client, contender: Contender, operation: str, given: dict) -> dict:
    result = await client.call_tool(*contender.calls[operation](given))
    if result.is_error:
        raise SystemExit(f"{contender.name} {operation}: {result.content}")
    reply = result.structured_content or {}
    if any("words alone" in notice for notice in reply.get("notices", ())):
        raise SystemExit(reply["notices"])
    return reply


async def time_calls(
    everyone: list[Contender], history, notes: list[dict], calls: int, warm_up: int
):
    model, times, memory = MiniLM(*map(str, locate(FULL_MODEL))), defaultdict(list), {}
    used = defaultdict(float)
    async with AsyncExitStack() as stack:
        clients, processes = [], []
        for contender in everyone:
            clients.append(await connect(stack, contender))
            processes.append(
                max(psutil.Process().children(), key=lambda child: child.create_time())
            )
            for note in notes if contender.fill else ():
                await call(clients[-1], contender, "add", note)
        domains = cycle(DOMAIN_NAMES)
        for operation in ("search", "traverse", "add"):
            for done in range(-warm_up, calls, IN_A_TURN):
                if operation == "add":
                    turn = list(history.notes(IN_A_TURN))
                else:
                    asked = (history.question() for _ in range(IN_A_TURN))
                    turn = [{"question": text, "domain": next(domains)} for text in asked]
                for contender, client, process in zip(everyone, clients, processes, strict=True):
                    before = cpu_seconds(process)
                    taken = await time_turn(client, contender, operation, turn, model)
                    if taken and done >= 0:
                        used[contender.name, operation] += cpu_seconds(process) - before
                    for name, seconds in taken if done >= 0 else ():
                        times[contender.name, name].append(seconds)
        for contender, process in zip(everyone, processes, strict=True):
            memory[contender.name] = process.memory_info().rss
    return times, memory, used


def cpu_seconds(server: psutil.Process) -> float:
    """The processor time of the client and a server so far. Neo4j's is not part of it."""
    return time.process_time() + sum(server.cpu_times()[:2])


async def time_turn(client, contender: Contender, operation: str, turn: list[dict], model: MiniLM):
    is_floor = contender.name == "floor"
    own = "search" if is_floor and operation == "traverse" else operation
    taken = []
    for given in turn if own in contender.calls else ():
        began = time.perf_counter()
        reply = await call(client, contender, own, given)
        if is_floor:
            model.embed(given.get("question") or given["content"])
        taken.append((operation, time.perf_counter() - began))
        if contender.name == "fourfold" and operation == "add" and not reply["revisions"]:
            taken.append(("add that revises nothing", taken[-1][1]))
    return taken


async def time_starts(everyone: list[Contender], count: int) -> Times:
    times = defaultdict(list)
    for _ in range(count):
        for contender in everyone:
            async with AsyncExitStack() as stack:
                began = time.perf_counter()
                await connect(stack, contender)
                times[contender.name, "start"].append(time.perf_counter() - began)
    return times


def report(times: Times, memory: dict[str, int], used: dict[tuple[str, str], float]) -> None:
    print(f"{'':20}{'':26}{'median ms':>10}{'x floor':>9}{'p95/median':>12}   mean CPU")
    for (name, operation), taken in sorted(times.items(), key=lambda row: row[0][::-1]):
        median, slow = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        floor = statistics.median(times["floor", operation.split()[0]])
        cpu, least = used.get((name, operation)), used.get(("floor", operation))
        print(
            f"{name:20}{operation:26}{1000 * median:10.1f}"
            f"{median / floor:9.2f}{slow / median:12.2f}"
            + (f"{1000 * cpu / len(taken):8.1f} ms{cpu / least:6.2f} x" if cpu else "")
        )
    print("MB:", ", ".join(f"{name} {size / 1e6:.0f}" for name, size in memory.items()))
    print(f"load average: {os.getloadavg()[0]:.1f}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1_000)
    parser.add_argument("--calls", type=int, default=200)
    parser.add_argument("--warm-up", type=int, default=30, help="untimed calls of each kind")
    parser.add_argument("--starts", type=int, default=9, help="timed starts of each server")
    parser.add_argument("--store", help="a file or a Neo4j's URL; by default, a new file")
    parser.add_argument("--project", default="speed")
    parser.add_argument("--peers", type=Path, help="a Python with mem0ai and mcp-memory-service")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, history = Path(scratch), History()
        store, notes = given.store or str(folder / "memory.db"), list(history.notes(given.notes))
        fill(store, given.project, notes, folder)
        everyone = [contenders.floor(), contenders.fourfold(store, given.project, folder)]
        everyone += contenders.peers(given.peers, folder) if given.peers else []
        times, memory, used = await time_calls(everyone, history, notes, given.calls, given.warm_up)
        report(times | await time_starts(everyone, given.starts), memory, used)


if __name__ == "__main__":
    anyio.run(main)
