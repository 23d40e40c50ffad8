from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold import Memory
from fourfold.model.source_lines import lines_of
from fourfold_services.ingest import ingest, reader_registry
from fourfold_services.ingest.line_numbers import LineFinder
from fourfold_services.sources import readers
from tests.services.ingest.exports import files, records
from tests.services.sources.reading import record
from tests.support.repositories import Repository

WHY = "The bank is slow on Mondays"
KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\n"
    + f"{'MIIEow4IBAAK' * 5}\n" * 3
    + "-----END RSA PRIVATE KEY-----\n"
)
FILES = {
    "docs/keys.md": f"---\ntitle: Keys\n---\n\n<!--\nold\n-->\n\nA key:\n\n{KEY}\n{WHY}.\n",
    "docs/pay.rst": f"=====\nPay\n=====\n\n.. a comment\n\nRun::\n\n  pay\n\n"
    f"{WHY}, see `it <a.rst>`_.\n",
    "docs/pay.adoc": f"= Pay\n:toc:\n\n// a comment\n== Why\n\n{WHY}.\n",
    "docs/0002-pay.md": f"\n\n{record()}\n{WHY}.\n",
    "docs/prd.md": f"# Shop requirements\n\nREQ-1: Keep carts\nREQ-2: {WHY}\n",
    "CLAUDE.md": f"# Shop\n\n- Use tabs.\n- {WHY}.\n",
    "pay.py": f'"""A key:\n\n{KEY}"""\nimport os\n\n\ndef pay():\n    # {WHY}.\n    wait()\n',
    "values.yaml": f"a: 1\n\nb:\n  c: 2  # {WHY}.\n",
    "compose.yml": f"services:\n  a:\n    image: a\n  b:\n    # {WHY}.\n    image: b\n",
}


def stated_lines(memory: Memory) -> dict[str, int]:
    """Return the line at which each file's note says that `WHY` stands."""
    found = {}
    for note in memory.get([note["id"] for note in records(memory, "note") if note["path"]]):
        if (start := note.content.find(WHY)) >= 0 and (lines := lines_of(note, start, start + 9)):
            found[str(note.path)] = lines[0]
    return found


def true_lines(texts: dict[str, str]) -> dict[str, int]:
    return {path: text[: text.index(WHY)].count("\n") + 1 for path, text in texts.items()}


def test_lines_follow_a_file_without_a_new_version(memory: Memory, shop: Repository) -> None:
    shop.commit("Add", {path: text.replace("\n", "\r\n").encode() for path, text in FILES.items()})
    ingest(memory, [shop.root])
    assert "MIIEow" not in str(records(memory, "note"))
    assert stated_lines(memory) == true_lines(FILES)
    moved = {path: f"\n\n{text}" for path, text in FILES.items()}
    shop.commit("Move", dict(moved))
    assert ingest(memory, [shop.root]).changed == 0
    assert stated_lines(memory) == true_lines(moved)


def test_a_file_that_was_passed_over_is_dated_by_its_history(
    memory: Memory, shop: Repository, monkeypatch
) -> None:
    shop.commit("Add", {"docs/pay.md": f"{WHY}.\n"})
    with monkeypatch.context() as earlier:
        earlier.setattr(reader_registry, "EDITION", 0)
        earlier.setattr(readers, "read", lambda *_: readers.Reading(passed_over="unknown"))
        ingest(memory, [shop.root])
    ingest(memory, [shop.root])
    (note,) = memory.get([files(memory)["docs/pay.md"]["id"]])
    assert note.changed == note.at


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["", "same", "own"]), st.booleans()), max_size=30))
def test_a_line_that_the_file_has_once_is_found(plan: list[tuple[str, bool]]) -> None:
    lines = [f"own {n}" if line == "own" else line for n, (line, _) in enumerate(plan)]
    kept = [n for n, (_, keep) in enumerate(plan) if keep]
    found = LineFinder("\n".join(lines)).find("\n".join(f"- {lines[n]}" for n in kept))
    for index, line in zip(kept, found, strict=False):
        assert line == index + 1 or not lines[index].startswith("own")
        assert line is None or lines[line - 1] == lines[index]
