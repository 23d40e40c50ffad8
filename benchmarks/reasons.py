"""How often "why" on a real repository quotes the reason, and how fast, beside plain git.

uv run python -m benchmarks.reasons --clones DIR
"""

import time
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from statistics import median

import anyio

from benchmarks import contenders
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
from benchmarks.reasons_labels import QUOTED, Question, questions
from benchmarks.servers.minilm import MiniLM
from benchmarks.speed import IN_A_TURN, call, connect, time_turn
from fourfold.inference.embedding.files import locate

LIMIT = 5
FOURFOLD, GIT, FLOOR = "Fourfold", "git log --grep, or -L for a line", "floor"
WARM_UP = [{"question": f"Why does step {number} of the build exist?"} for number in range(10)]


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
        for who in (FOURFOLD, GIT):
            outcomes = defaultdict(list)
            for answer in self.by[who]:
                for what, right in answer.outcomes().items():
                    outcomes[what].append(right)
            print_shares(f"{scope}: {who}", outcomes)
        print(f"{scope}: Fourfold's median time")
        for what, lines, other, named in (
            ("a question", False, FLOOR, "the floor"),
            ("a line", True, GIT, "git log -L"),
        ):
            own, theirs = self.seconds(FOURFOLD, lines=lines), self.seconds(other, lines=lines)
            print(f"  {what}: {1000 * own:.1f} ms, {own / theirs:.2f} times {named}")


async def ask(checkout: Checkout, asked: list[Question], model: MiniLM, depth: int) -> Answers:
    """Put the questions to Fourfold, the floor and git, which take turns as in `speed`."""
    floor, answers = contenders.floor(), Answers()
    fourfold = replace(
        contenders.fourfold(str(checkout.store), PROJECT, checkout.root),
        calls={
            "traverse": lambda given: (
                "cross_domain_traverse",
                given | {"limit": LIMIT, "depth": depth},
            )
        },
    )
    async with AsyncExitStack() as stack:
        floor_client, client = await connect(stack, floor), await connect(stack, fourfold)
        await time_turn(floor_client, floor, "traverse", WARM_UP, model)
        await time_turn(client, fourfold, "traverse", WARM_UP, model)
        for start in range(0, len(asked), IN_A_TURN):
            turn = asked[start : start + IN_A_TURN]
            texts = [{"question": one.question} for one in turn]
            taken = await time_turn(floor_client, floor, "traverse", texts, model)
            for one, (_, seconds) in zip(turn, taken, strict=True):
                answers.by[FLOOR].append(Answer(one, [], seconds))
            for one, text in zip(turn, texts, strict=True):
                began = time.perf_counter()
                notes = (await call(client, fourfold, "traverse", text))["notes"][:LIMIT]
                shown = [f"{n['title']}\n{(n.get('passage') or '')[:QUOTED]}" for n in notes]
                answers.by[FOURFOLD].append(Answer(one, shown, time.perf_counter() - began))
            for one in turn:
                began = time.perf_counter()
                shown = git_answers(checkout, one, LIMIT)
                answers.by[GIT].append(Answer(one, shown, time.perf_counter() - began))
    return answers


async def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--misses", action="store_true", help="list the cases that went wrong")
    parser.add_argument("--depth", type=int, default=3, help="0 follows no links")
    given = parser.parse_args()
    model, groups = MiniLM(*map(str, locate(FULL_MODEL))), defaultdict(Answers)
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            checkout = Checkout.ingested(name, given.clones, scratch)
            answers = await ask(checkout, questions(name), model, given.depth)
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
