"""How often `check` warns of an edit that undoes a reason, and stays silent on other changes.

uv run python -m benchmarks.guard --clones DIR
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.checkouts import (
    Checkout,
    clone_of,
    command_line,
    group_of,
    output_of,
    print_shares,
    scratch_folder,
)
from benchmarks.reasons_labels import QUOTED, Change, changes, repositories

#: A case's name, a measure, and whether `check` was right by that measure.
Outcome = tuple[str, str, bool]


def check(checkout: Checkout, *revisions: str) -> tuple[list[dict], list[dict]]:
    """Return the reasons that `check` gives, and those among them that are warnings."""
    reasons = json.loads(checkout.fourfold("check", "--json", *revisions))["reasons"]
    return reasons, [reason for reason in reasons if reason["warning"]]


def has_the_reason(change: Change, reasons: list[dict]) -> bool:
    return any(
        change.is_quoted(reason["quote"][:QUOTED]) or reason["note"].get("ref") in change.shas
        for reason in reasons
    )


def score_edits(name: str, clones: Path, scratch: Path) -> Iterator[Outcome]:
    checkout = Checkout.ingested(name, clones, scratch)
    for change in changes(name):
        for file, content in change.edited(checkout.root).items():
            file.write_bytes(content.encode())
        reasons, warnings = check(checkout)
        checkout.reset()
        case = f"{change.name} ({change.how})"
        if change.undoes:
            shown, warned = (has_the_reason(change, top) for top in (reasons[:3], warnings[:2]))
            yield case, "undoing edits whose reason is among the first three", shown
            yield case, "undoing edits warned of, with the right reason", warned
        else:
            yield case, "harmless edits with no warning", not warnings


def replay(name: str, clones: Path, count: int) -> Iterator[Outcome]:
    """Check each of the last changes with a store that holds only what came before it."""
    listing = ("rev-list", "--first-parent", "--reverse", f"--max-count={count + 1}")
    tip = repositories()[name].commit
    commits = output_of("git", *listing, tip, cwd=clone_of(name, clones)).split()
    # A kept store would know the later commits, so a replay always starts a new one.
    with tempfile.TemporaryDirectory() as scratch:
        checkout = Checkout.at(commits[0], name, clones, Path(scratch))
        for before, after in pairwise(commits):
            checkout.reset(before)
            checkout.fourfold("ingest", ".")
            _, warnings = check(checkout, f"{before}..{after}")
            paths = ", ".join(sorted({warning["path"] for warning in warnings}))
            yield f"{after[:10]} ({paths})", "real changes with no warning", not warnings


def main() -> None:
    parser = command_line(__doc__)
    parser.add_argument("--replay", type=int, default=50, metavar="N", help="0 skips the replay")
    parser.add_argument("--misses", action="store_true", help="list the cases that went wrong")
    given = parser.parse_args()
    groups = defaultdict(lambda: defaultdict(list))
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            outcomes, own = list(score_edits(name, given.clones, scratch)), defaultdict(list)
            outcomes += replay(name, given.clones, given.replay) if given.replay > 0 else ()
            for _, what, right in outcomes:
                own[what].append(right)
                groups[group_of(name)][what].append(right)
            print_shares(name, own)
            for case, what, right in outcomes if given.misses else ():
                if not right:
                    print(f"  {case}\n    not among: {what}")
    for group, shares in groups.items():
        print_shares(group, shares)


if __name__ == "__main__":
    main()
