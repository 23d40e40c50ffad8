"""How often links, revisions, findings and answers are right, and what the graph adds to search.

uv run python -m benchmarks.quality DATA [stories] [traces] [conversations]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.labelled import Labelled, conversations, stories, traces
from benchmarks.scoring import Tally, linked, score_answers, score_graph, score_links
from fourfold import Memory


def score_stories(data: Path, scratch: Path) -> None:
    tallies: dict[str, Tally] = defaultdict(Tally)
    arrivals: dict[str, Tally] = defaultdict(Tally)
    for story in stories(data):
        with Memory(scratch / "stories.db", story.name) as memory:
            keys = story.record(memory)
            memory.catch_up()
            both = tallies[story.part], tallies["all"]
            for tally in both:
                score_graph(tally, story, memory, keys)
                score_answers(tally, "answers", story, memory, keys)
                score_answers(tally, "answers, links off", story, memory, keys, depth=0)
            for revision in memory.revisions(limit=999):
                memory.undo(revision.id)
            for tally in both:
                score_answers(tally, "answers, evolution off", story, memory, keys)
                score_answers(tally, "answers, both off", story, memory, keys, depth=0)
        for order, step in (("oldest first", 1), ("newest first", -1)):
            _one_by_one(arrivals[order], story, scratch / f"{order}.db", step)
    for part, tally in tallies.items():
        print(f"stories, {part}: link F1 {tally.f1():.3f}")
        for what, cases in tally.cases.items():
            right = sum(right for _, right in cases)
            print(f"  {what}: {right:.0f}/{len(cases)} = {tally.share(what):.2f}")
    for order, tally in arrivals.items():
        shares = ", ".join(f"{what} {tally.share(what):.2f}" for what in tally.cases)
        print(f"stories added one by one, {order}: link F1 {tally.f1():.3f}; {shares}")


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


SUITES = {"stories": score_stories, "traces": score_traces, "conversations": score_conversations}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with stories/, tracelinks/ and locomo/")
    parser.add_argument("suites", nargs="*", default=list(SUITES), metavar="|".join(SUITES))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.suites:
            SUITES[name](options.data, Path(scratch))


if __name__ == "__main__":
    main()
