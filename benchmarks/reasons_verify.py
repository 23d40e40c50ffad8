"""Verifies the labels in `data/`: every needle is where its label says, and every edit applies.

uv run python -m benchmarks.reasons_verify --clones DIR
"""

from collections.abc import Iterator

from benchmarks.checkouts import Checkout, command_line, scratch_folder
from benchmarks.reasons_labels import Reason, changes, questions, repositories, words_of


def faults_of_needles(checkout: Checkout, reason: Reason, expected: bool) -> Iterator[str]:
    if bool(reason.needles) != expected:
        yield "needles are for the cases that have a reason, and for no others"
    texts = [checkout.git("show", f"HEAD:{path}") for path in reason.paths]
    texts += [checkout.git("log", "-1", "--format=%B", sha) for sha in reason.shas]
    places = [words_of(text) for text in texts]
    for needle in reason.needles:
        if not any(needle.is_in(words) for words in places):
            yield f"no file or commit of the label holds the needle {needle.digest}"


def faults(checkout: Checkout, name: str) -> Iterator[tuple[str, str]]:
    for asked in questions(name):
        for fault in faults_of_needles(checkout, asked, asked.where != "nowhere"):
            yield asked.question, fault
        if asked.where == "line":
            path, line = asked.question.rsplit(":", 1)
            if int(line) > (checkout.root / path).read_bytes().count(b"\n"):
                yield asked.question, "the file has no such line"
    for change in changes(name):
        for fault in faults_of_needles(checkout, change, change.undoes):
            yield change.name, fault
        for file, content in change.edited(checkout.root).items():
            if content.encode() == file.read_bytes():
                yield change.name, f"{file.name} stays as it was"


def main() -> None:
    given, found = command_line(__doc__).parse_args(), []
    with scratch_folder(given.keep) as scratch:
        for name in given.repositories:
            checkout = Checkout.at(repositories()[name].commit, name, given.clones, scratch / name)
            found += [f"{name}: {case}: {fault}" for case, fault in faults(checkout, name)]
            print(f"{name}: {len(questions(name))} questions, {len(changes(name))} edits")
    if found:
        raise SystemExit("\n".join(found))


if __name__ == "__main__":
    main()
