"""The labels of the benchmarks on real repositories: needles, edits, and the files in `data/`."""

from collections import Counter

import pytest

from benchmarks.reasons_labels import (
    Change,
    Edit,
    Needle,
    Reason,
    changes,
    questions,
    repositories,
)


@pytest.mark.parametrize(
    ("passage", "quoted"),
    [
        ("The pool_size is small", True),
        ("# Slow, because the POOL\n# size is `small`.", True),
        ("The pool size is not small", False),
        ("The pool size is", False),
        ("", False),
    ],
)
def test_a_needle_is_its_words_in_a_row(passage, quoted):
    assert Reason(needles=[Needle.of("pool size is small")]).is_quoted(passage) == quoted


def edited(folder, *edits: dict) -> str:
    (folder / "file").write_bytes(b"one\ntwo\r\nthree\nfour")
    steps = [Edit(path="file", **edit) for edit in edits]
    change = Change(name="test", undoes=False, how="routine", why="", edits=steps)
    return change.edited(folder)[folder / "file"]


def test_every_edit_counts_lines_as_the_pinned_file_does(tmp_path):
    insert, move = {"after": 0, "text": "new\n"}, {"lines": (1, 1), "after": 3}
    remove, rename = {"lines": (3, 3), "text": ""}, {"lines": (4, 4), "substitute": [("o", "0")]}
    assert edited(tmp_path, insert, move, remove, rename) == "new\ntwo\r\none\nf0ur"


def test_a_substitution_that_matches_nothing_is_refused(tmp_path):
    with pytest.raises(SystemExit, match="file:1: nothing matches two"):
        edited(tmp_path, {"lines": (1, 1), "substitute": [("two", "2")]})


@pytest.mark.parametrize("name", repositories())
def test_each_repository_has_the_mix_that_the_readme_states(name):
    mix = {"commit": 8, "comment": 8, "doc": 8, "line": 10, "nowhere": 6}
    assert Counter(asked.where for asked in questions(name)) == mix
    assert Counter(change.undoes for change in changes(name)) == {True: 10, False: 10}
