"""What a line's answer and a diff's check cost, beside git's own history and blame.

uv run python -m benchmarks.lines --clones DIR

Start-up is left out. Each call begins with no history in memory, and is timed next to its git
command. Processor time includes that of git.
"""

import random
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from statistics import median

from benchmarks.checkouts import PROJECT, Checkout, command_line, scratch_folder
from fourfold.memory import MemoryAPI
from fourfold_services.check.diff import Diff
from fourfold_services.check.report import report
from fourfold_services.lines.answering import why
from fourfold_services.lines.file_kinds import is_guarded
from fourfold_services.runtime.project import ProjectContext

#: Seconds on the clock and of the processor.
Cost = tuple[float, float]


def cost_of(call: Callable[[], object]) -> Cost:
    def now() -> Cost:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return time.perf_counter(), sum(usage.ru_utime + usage.ru_stime for usage in usages)

    start = now()
    call()
    end = now()
    return end[0] - start[0], end[1] - start[1]


def git(checkout: Checkout, *commands: tuple[str, ...]) -> None:
    for command in commands:
        subprocess.run(["git", *command], cwd=checkout.root, capture_output=True, check=False)


def lines(
    checkout: Checkout, project: ProjectContext, memory: MemoryAPI, count: int
) -> Iterator[tuple[Cost, Cost]]:
    """Ask about lines of code and settings that are drawn at random."""
    found = checkout.git("grep", "-Inz", "[a-z].*[=:(]").split("\n")
    places = [row.split("\0")[:2] for row in found if row.count("\0") >= 2]
    drawn = random.Random(0).sample([p for p in places if is_guarded(p[0])], count + 1)
    why(project, memory, ":".join(drawn.pop()))
    for path, line in drawn:
        own = cost_of(partial(why, project, memory, f"{path}:{line}"))
        yield own, cost_of(partial(git, checkout, ("log", f"-L{line},{line}:{path}")))


def diffs(checkout: Checkout, memory: MemoryAPI, count: int) -> Iterator[tuple[Cost, Cost]]:
    """Check the last changes to the default branch."""
    commits = checkout.git("rev-list", "--first-parent", f"--max-count={count + 1}", "HEAD").split()

    def check(range: str) -> None:
        diff = Diff.of(checkout.root, range)
        report(memory, diff, diff.files(), (), 30)

    for after, before in pairwise(commits):
        paths = checkout.git("diff", "-z", "--name-only", "--diff-filter=M", before, after)
        if blames := [("blame", before, "--", path) for path in paths.split("\0") if path]:
            yield (
                cost_of(partial(check, f"{before}..{after}")),
                cost_of(partial(git, checkout, *blames)),
            )


def print_ratios(what: str, costs: list[tuple[Cost, Cost]], most: float) -> None:
    for index, clock in enumerate(("clock", "processor")):
        own, floor = ([pair[side][index] for pair in costs] for side in (0, 1))
        ratio = median(a / b for a, b in zip(own, floor, strict=True))
        print(
            f"  {what:20}{clock:10}{1000 * median(own):6.0f} ms, git {1000 * median(floor):.0f} ms;"
            f" median ratio {ratio:.2f} (at most {most}), of the sums {sum(own) / sum(floor):.2f}",
            flush=True,
        )


def measure(checkout: Checkout, count: int) -> None:
    project = ProjectContext.find(checkout.root, store=str(checkout.store), project=PROJECT)
    with project.open() as memory:
        print_ratios("a line, git log -L", list(lines(checkout, project, memory, count)), 1.2)
        print_ratios("a diff, git blame", list(diffs(checkout, memory, count)), 3)


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--count", type=int, default=30, help="how many lines, and how many diffs")
    given = parser.parse_args()
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            print(name, flush=True)
            measure(Checkout.ingested(name, given.clones, scratch), given.count)


if __name__ == "__main__":
    main()
