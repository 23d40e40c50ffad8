"""Print a seeded sample of a project's inferred links, revisions and findings, to check by eye.

fourfold export | uv run python -m benchmarks.sample
"""

import argparse
import json
import random
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=50)
    parser.add_argument("--seed", type=int, default=7)
    options = parser.parse_args()
    records = [json.loads(line) for line in sys.stdin]
    notes = {r["id"]: r for r in records if r["record"] == "note"}

    def named(id: str) -> str:
        note = notes[id]
        return f"{note['kind']} {note['at'][:10]} {note['title'][-90:]}"

    claims = {
        "links": [
            f"{named(r['source'])} | {r['type']} | {named(r['target'])}"
            for r in records
            if r["record"] == "link" and (r["origin"], r["state"]) == ("local", "accepted")
        ],
        "revisions": [
            f"{named(r['note'])} | {r['context'][:99]}"
            for r in records
            if r["record"] == "revision"
        ],
        "findings": [
            r["sentence"] for r in records if r["record"] == "finding" and r["state"] == "open"
        ],
    }
    for what, lines in claims.items():
        chosen = random.Random(options.seed).sample(sorted(lines), min(options.size, len(lines)))
        print(f"{len(chosen)} of {len(lines)} {what}")
        for number, line in enumerate(chosen, 1):
            print(f"{number:3} {line}")


if __name__ == "__main__":
    main()
