"""How often "why" on a real repository quotes the reason, and how fast, beside git and repowise.

uv run python -m benchmarks.reasons --clones DIR [--repowise PROGRAM]

The time to the first answer runs from a new checkout, through the whole of indexing and the start
of a server, to the first reply. With `--keep`, a later run finds the indexing done.
"""

import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import median

import anyio

from benchmarks import contenders, reasons_repowise
from benchmarks.checkouts import (
    PROJECT,
    Checkout,
    command_line,
    group_of,
    print_shares,
    scratch_folder,
)
from benchmarks.notes import FULL_MODEL
from benchmarks.reasons_baseline import git_answers
from benchmarks.reasons_labels import QUOTED, Question, questions, repositories
from benchmarks.servers.minilm import MiniLM
from benchmarks.speed import IN_A_TURN, call, connect, time_turn
from fourfold.inference.embedding.files import locate

LIMIT = 5
FOURFOLD, REPOWISE, FLOOR = "Fourfold", "repowise", "floor"
GIT = "git log --grep, or -L for a line"
WARM_UP = [
    Question(question=f"Why does step {n} of the build exist?", where="nowhere") for n in range(10)
]


@dataclass(frozen=True)
class Answer:
    asked: Question
    passages: list[str]
    seconds: float

    def outcomes(self) -> dict[str, bool]:
        """Judge the answer by each measure that applies to its question."""
        where = self.asked.where
        if where == "nowhere":
            return {"no notes for what does not exist": not self.passages}
        quoted = [self.asked.is_quoted(passage) for passage in self.passages]
        if where == "line":
            return {"a line's reason is quoted in the first three": any(quoted[:3])}
        return {
            "the reason is quoted first": any(quoted[:1]),
            "the reason is quoted in the first five": any(quoted),
            f"the reason is quoted in the first five, from a {where}": any(quoted),
        }


@dataclass
class Answers:
    by: dict[str, list[Answer]] = field(default_factory=lambda: defaultdict(list))

    def seconds(self, who: str, *, lines: bool) -> float:
        return median(a.seconds for a in self.by[who] if (a.asked.where == "line") == lines)

    def report(self, scope: str) -> None:
        for who in (who for who in self.by if who != FLOOR):
            outcomes = defaultdict(list)
            for answer in self.by[who]:
                for what, right in answer.outcomes().items():
                    outcomes[what].append(right)
            print_shares(f"{scope}: {who}", outcomes)
            for what, lines, other, named in (
                ("a question", False, FLOOR, "the floor"),
                ("a line", True, GIT, "git log -L"),
            ):
                own, theirs = self.seconds(who, lines=lines), self.seconds(other, lines=lines)
                print(
                    f"  median time for {what}: {1000 * own:.1f} ms, {own / theirs:.2f} x {named}"
                )


#: Takes a question, and returns the passages of the answer.
Asker = Callable[[Question], Awaitable[list[str]]]


async def start_fourfold(stack: AsyncExitStack, checkout: Checkout, depth: int) -> Asker:
    checkout.fourfold("ingest", ".")
    server = contenders.fourfold(str(checkout.store), PROJECT, checkout.root)
    server = replace(server, calls={"traverse": lambda given: ("cross_domain_traverse", given)})
    client = await connect(stack, server)

    async def ask(one: Question) -> list[str]:
        given = {"question": one.question, "limit": LIMIT, "depth": depth}
        notes = (await call(client, server, "traverse", given))["notes"][:LIMIT]
        return [f"{n['title']}\n{(n.get('passage') or '')[:QUOTED]}" for n in notes]

    return ask


async def start_repowise(stack: AsyncExitStack, checkout: Checkout, program: Path) -> Asker:
    server = reasons_repowise.indexed(program, checkout)
    client = await connect(stack, server)

    async def ask(one: Question) -> list[str]:
        reply = await call(client, server, "traverse", {"question": one.question})
        return [*reasons_repowise.passages(reply)][:LIMIT]

    return ask


async def start_git(checkout: Checkout) -> Asker:
    async def ask(one: Question) -> list[str]:
        return git_answers(checkout, one, LIMIT)

    return ask


async def start_floor(stack: AsyncExitStack, model: MiniLM) -> Asker:
    floor = contenders.floor()
    client = await connect(stack, floor)

    async def ask(one: Question) -> list[str]:
        await time_turn(client, floor, "traverse", [{"question": one.question}], model)
        return []

    return ask


async def put_questions(name: str, starting: dict[str, Awaitable[Asker]]) -> Answers:
    """Start each contender and time its first answer. They then take turns, as in `speed`."""
    askers, answers, asked = {}, Answers(), questions(name)
    for who, start in starting.items():
        began, used = time.perf_counter(), sum(os.times()[2:4])
        askers[who] = await start
        await askers[who](WARM_UP[0])
        seconds, used = time.perf_counter() - began, sum(os.times()[2:4]) - used
        if who != FLOOR:
            print(
                f"{name}: {who}: first answer after {seconds:.2f} s; {used:.0f} s of CPU to index"
            )
        for one in WARM_UP[1:]:
            await askers[who](one)
    for first in range(0, len(asked), IN_A_TURN):
        for who, ask in askers.items():
            for one in asked[first : first + IN_A_TURN]:
                began = time.perf_counter()
                answers.by[who].append(Answer(one, await ask(one), time.perf_counter() - began))
    return answers


async def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--misses", action="store_true", help="list the cases that went wrong")
    parser.add_argument("--depth", type=int, default=3, help="0 follows no links")
    parser.add_argument("--repowise", type=Path, help="its program, to compare with")
    given = parser.parse_args()
    model, groups = MiniLM(*map(str, locate(FULL_MODEL))), defaultdict(Answers)
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            at = partial(Checkout.at, repositories()[name].commit, name, given.clones)
            checkout = at(scratch / name)
            async with AsyncExitStack() as stack:
                starting = {
                    FLOOR: start_floor(stack, model),
                    FOURFOLD: start_fourfold(stack, checkout, given.depth),
                    GIT: start_git(checkout),
                }
                if given.repowise:
                    own = at(scratch / f"{name}-repowise")
                    starting[REPOWISE] = start_repowise(stack, own, given.repowise.absolute())
                answers = await put_questions(name, starting)
            answers.report(name)
            for answer in answers.by[FOURFOLD] if given.misses else ():
                if missed := [what for what, right in answer.outcomes().items() if not right]:
                    print(f"  {answer.asked.question}\n    not so: {missed[-1]}")
            for who, own in answers.by.items():
                groups[group_of(name)].by[who] += own
    for group, answers in groups.items():
        answers.report(group)


if __name__ == "__main__":
    anyio.run(main)
