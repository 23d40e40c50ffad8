"""How many conflicts are raised or shown to the agent, and how many look-alikes are left alone."""

import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchmarks.labelled import rows, stories
from benchmarks.scoring import Tally
from fourfold import Draft, Memory

_SHOWN = 3
_LIMIT_KINDS = ("decision", "incident", "config")


def _known(case: dict) -> list[Draft]:
    return [Draft(**note, at=f"2025-01-0{n}") for n, note in enumerate(case["known"], 1)]


def _add_requirement(memory: Memory, case: dict):
    return memory.add(Draft(domain="requirements", content=case["requirement"], at="2025-02-01"))


def _count_finding(tally: Tally, where: str, case: dict, raised: bool) -> None:
    what = "conflicts raised" if case["conflict"] else "look-alikes left alone"
    right = [(case["name"], raised == case["conflict"])]
    tally.count(f"{where}: {what}", right)
    tally.count(f"{where}: {what}, {case['how']}", right)


def score_alone(tally: Tally, cases: list[dict], scratch: Path) -> None:
    """Score each case in a project of its own."""
    for number, case in enumerate(cases):
        with Memory(scratch / "alone.db", f"case-{number}") as memory:
            for draft in _known(case):
                memory.add(draft)
            _count_finding(tally, "alone", case, bool(_add_requirement(memory, case).findings))


def score_together(tally: Tally, cases: list[dict], others: Iterable[Draft], scratch: Path) -> None:
    """Score the cases in one project, which holds all their limits and some others."""
    with Memory(scratch / "together.db", "together") as memory:
        own = [set(memory.record(_known(case)).ids) for case in cases]
        count = len(set(memory.record(others).ids).union(*own))
        memory.catch_up()
        where = f"among {count} notes"
        for case, ids in zip(cases, own, strict=True):
            reply = _add_requirement(memory, case)
            against = {id for finding in reply.findings for id in finding.against}
            _count_finding(tally, where, case, bool(against & ids if case["conflict"] else against))
            if case["conflict"]:
                shown = any(note.id in ids for note in reply.limits[:_SHOWN])
                tally.count(f"{where}: limit in the first three", [(case["name"], shown)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="a file of benchmarks/data/conflicts")
    parser.add_argument("--others", type=Path, nargs="*", default=[], help="more files of limits")
    parser.add_argument("--stories", type=Path, help="the folder with stories/, for more limits")
    parser.add_argument("--misses", action="store_true", help="list what went wrong")
    options = parser.parse_args()
    cases, tally = rows(options.cases), Tally()
    others = [draft for path in options.others for case in rows(path) for draft in _known(case)]
    for story in stories(options.stories) if options.stories else ():
        drafts = story.drafts.values()
        others += [
            d.model_copy(update={"repo": story.name}) for d in drafts if d.kind in _LIMIT_KINDS
        ]
    with tempfile.TemporaryDirectory() as scratch:
        score_alone(tally, cases, Path(scratch))
        score_together(tally, cases, others, Path(scratch))
    for what, scored in sorted(tally.cases.items()):
        print(f"{what}: {sum(r for _, r in scored):.0f}/{len(scored)} = {tally.share(what):.2f}")
        if options.misses and "," not in what:
            print("".join(f"    {case}\n" for case, right in scored if not right), end="")


if __name__ == "__main__":
    main()
