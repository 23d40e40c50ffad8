"""How much of what a user says in passing the hooks keep, and how much of what they keep is wanted.

    python -m benchmarks.learning tuning|held-out [--show]

It scores the user's own sentences, which are what is kept when the agent records nothing.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from fourfold_services.hooks.cues import Occasion
from fourfold_services.hooks.extract import extract_statements

DATA = Path(__file__).parent / "data" / "conversations"
LABEL = re.compile(r"\{(\w+)\|([^}]*)\}")


def conversations(half):
    """Yield each conversation as a list of speakers and texts."""
    for block in re.split(r"^== .*\n", (DATA / f"{half}.txt").read_text(), flags=re.M)[1:]:
        turns = re.findall(r"^([UA]): (.*(?:\n   .*)*)", block, re.M)
        yield [(speaker, text.replace("\n   ", "\n")) for speaker, text in turns]


def score(turns, counts, say):
    reply, labelled, kept_any = "", False, False
    for speaker, text in turns:
        if speaker == "A":
            reply = text
            continue
        labels = LABEL.findall(text)
        kept = list(
            extract_statements(LABEL.sub(r"\2", text), "person", Occasion(bool(reply), reply))
        )
        said = [statement.text.partition(" (In answer to")[0] for statement in kept]
        for kind, words in labels:
            found = any(sentence in words for sentence in said)
            counts.update(
                {"labels": 1, "found": found, f"{kind} labels": 1, f"{kind} found": found}
            )
            say(not found, f"missed {kind}: {words}")
        for statement, sentence in zip(kept, said, strict=True):
            wanted = any(sentence in words for _, words in labels)
            counts.update(kept=1, wanted=wanted)
            say(not wanted, f"unwanted {statement.kind}: {sentence}")
        labelled, kept_any = labelled or bool(labels), kept_any or bool(kept)
    counts.update({f"{'with' if labelled else 'without'} {'asked' if kept_any else 'silent'}": 1})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("half", choices=["tuning", "held-out"])
    parser.add_argument("--show", action="store_true", help="print each mistake")
    options, counts = parser.parse_args(), Counter()
    for turns in conversations(options.half):
        score(turns, counts, lambda wrong, line: wrong and options.show and print(line))
    for name, part, whole in (("recall", "found", "labels"), ("precision", "wanted", "kept")):
        print(f"{name:12}{counts[part] / counts[whole]:.2f}  ({counts[part]} of {counts[whole]})")
    for kind in sorted(name.split()[0] for name in counts if name.endswith(" labels")):
        print(f"  {kind:12}{counts[f'{kind} found']} of {counts[f'{kind} labels']}")
    for group in ("with", "without"):
        asked, silent = counts[f"{group} asked"], counts[f"{group} silent"]
        print(f"the agent is asked in {asked} of {asked + silent} conversations {group} a label")


if __name__ == "__main__":
    main()
