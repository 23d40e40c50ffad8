"""How often links, revisions, findings and answers are right, and what the graph adds to search.

uv run python -m benchmarks.quality DATA [held-out] [stories] [traces] [conversations]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.labelled import Labelled, conversations, held_out_stories, mixed, stories, traces
from benchmarks.scoring import Tally, calibration, linked, score_answers, score_graph, score_links
from fourfold import Memory


def score_stories(sets: list[Labelled], scratch: Path, options: argparse.Namespace) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    for story in sets:
        with Memory(scratch / "stories.db", story.name) as memory:
            keys, tally = story.record(memory), tallies[f"{story.part} stories"]
            memory.catch_up()
            score_graph(tally, story, memory, keys)
            score_answers(tally, "answers", story, memory, keys)
            score_answers(tally, "answers, links off", story, memory, keys, depth=0)
        for order, step in (("oldest first", 1), ("newest first", -1)) if options.orders else ():
            tally = tallies[f"{story.part} stories added one by one, {order}"]
            _one_by_one(tally, story, scratch / f"{order}.db", step)
    for part in dict.fromkeys(story.part for story in sets):
        together = mixed([story for story in sets if story.part == part])
        with Memory(scratch / "stories.db", together.name) as memory:
            keys = together.record(memory)
            memory.catch_up()
            made = linked(list(memory.export()), keys, "accepted")
        score_links(tallies[f"{part} stories in one project"], together, made)
    for part, tally in tallies.items():
        print(f"{part}: link F1 {tally.f1():.3f}")
        if tally.confidences:
            print(f"  right, by confidence: {calibration(tally.confidences)}")
        for what, cases in tally.cases.items():
            right = sum(right for _, right in cases)
            print(f"  {what}: {right:.0f}/{len(cases)} = {tally.share(what):.2f}")
            for case in (case for case, right in cases if not right) if options.misses else ():
                print(f"    missed: {case}")


def _one_by_one(tally: Tally, story: Labelled, store: Path, step: int) -> None:
    with Memory(store, story.name) as memory:
        keys = {memory.add(draft).note.id: key for key, draft in list(story.drafts.items())[::step]}
        score_graph(tally, story, memory, keys)


def score_traces(data: Path, scratch: Path) -> None:
    figures = []
    for labelled in traces(data):
        with Memory(scratch / "traces.db", labelled.name) as memory:
            keys = labelled.record(memory)
            memory.catch_up()
            records = list(memory.export())
        shown, sure = Tally(), Tally()
        score_links(shown, labelled, linked(records, keys, "accepted", "proposed"))
        score_links(sure, labelled, linked(records, keys, "accepted"))
        f1, precision = shown.f1(), sure.share("link precision")
        figures.append((f1, precision))
        print(f"{labelled.name}, {labelled.part}: F1 {f1:.2f}, accepted precision {precision:.2f}")
    f1, precision = map(mean, zip(*figures, strict=True))
    print(f"trace links: mean F1 {f1:.3f}, mean accepted precision {precision:.3f}")


def score_conversations(data: Path, scratch: Path) -> None:
    recalls: dict[str, list[float]] = defaultdict(list)
    for labelled in conversations(data):
        with Memory(scratch / "conversations.db", labelled.name) as memory:
            keys = labelled.record(memory)
            memory.catch_up()
            for question in labelled.story["questions"]:
                expected = set(question["expect"])
                for setting, depth in (("", 3), (", links off", 0)):
                    notes = memory.traverse(question["q"], limit=10, depth=depth).notes
                    recall = len({keys[note.id] for note in notes} & expected) / len(expected)
                    for part in (labelled.part, "all"):
                        recalls[part + setting].append(recall)
    for part, values in sorted(recalls.items()):
        print(f"LoCoMo, {part}: recall in ten {mean(values):.3f} ({len(values)} questions)")


SUITES = ("held-out", "stories", "traces", "conversations")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with stories/, tracelinks/ and locomo/")
    parser.add_argument("suites", nargs="*", default=SUITES[1:], metavar="|".join(SUITES))
    parser.add_argument("--orders", action="store_true", help="also add stories note by note")
    parser.add_argument("--misses", action="store_true", help="list what the stories got wrong")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if "held-out" in options.suites:
            score_stories(held_out_stories(), scratch, options)
        if "stories" in options.suites:
            score_stories(stories(options.data), scratch, options)
        if "traces" in options.suites:
            score_traces(options.data, scratch)
        if "conversations" in options.suites:
            score_conversations(options.data, scratch)


if __name__ == "__main__":
    main()
