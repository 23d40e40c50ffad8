"""Whether the pack for a task that would undo a reason shows that reason, with paths and without.

uv run python -m benchmarks.packs --clones DIR
"""

from collections import defaultdict
from statistics import median

from benchmarks.checkouts import PROJECT, Checkout, command_line, print_shares, scratch_folder
from benchmarks.reasons_labels import changes
from fourfold import Memory
from fourfold.text.tokens import estimate_tokens


def main() -> None:
    given = command_line(__doc__).parse_args()
    outcomes, tokens = defaultdict(list), []
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            with Memory(Checkout.ingested(name, given.clones, scratch).store, PROJECT) as memory:
                for change in (change for change in changes(name) if change.undoes):
                    edited = [edit.path for edit in change.edits]
                    for how, paths in (("without paths", []), ("with paths", edited)):
                        pack = memory.context(change.name.replace("-", " "), paths=paths)
                        lines = [
                            line for line in pack.text.split("\n- ") if "The value" not in line
                        ]
                        cited = any(note.ref in change.shas for note in pack.notes[:3])
                        shown = cited or change.is_quoted(" ".join(lines[:3]))
                        outcomes[f"the reason is in the first three, {how}"].append(shown)
                        tokens.append(estimate_tokens(pack.text))
    print_shares(", ".join(given.repositories), outcomes)
    print(f"  median tokens: {median(tokens):.0f}")


if __name__ == "__main__":
    main()
