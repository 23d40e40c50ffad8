import pytest

from fourfold_services.check.edits import FileEdit
from fourfold_services.check.net_edits import net_edits
from fourfold_services.check.values import compare
from fourfold_services.git.hunks import hunks_between, split_lines


def changes(before, after, path="a.py"):
    old, new = split_lines(before), split_lines(after)
    edits = net_edits([FileEdit(path, path, old, hunks_between(old, new))])
    return {t for edit in edits for t in edit.lost}, {t for edit in edits for t in edit.gained}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("f(a, b)", "f(\n    a,\n    b,\n)"),
        ("x = 'a'", 'x = "a"  # The first letter.'),
        ("a = 1\nb = 2\nc = 3", "c = 3\na = 1\nb = 2"),
        ("old = f()\ng(old)", "new = f()\ng(new)"),
        ('log("Could not open it")', 'log("It could not be opened")'),
    ],
)
def test_reformatting_moving_renaming_and_rewording_change_nothing(before, after):
    assert changes(before, after) == (set(), set())


def test_a_value_that_becomes_a_constant_is_not_lost():
    assert changes("a = 1\nb = 2\nf(600)", "WAIT = 600\na = 1\nb = 2\nf(WAIT)")[0] == set()


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        ("strncpy(a, b)\nstrncpy(c, d)", "strcpy(a, b)\nstrcpy(c, d)", "strncpy"),
        ("if a <= b:", "if a < b:", "="),
        ('run("tool sync the files --frozen")', 'run("tool sync the files")', "frozen"),
        ("a()\nlock()\nb()", "a()\n# lock()\nb()", "lock"),
    ],
)
def test_what_a_program_reads_is_a_change(before, after, lost):
    assert lost in changes(before, after)[0]


@pytest.mark.parametrize(
    ("less", "more"),
    [("9", "10"), ("3.8", "3.11"), ("0.25", "0.5"), ("v4", "v5"), ("500Mi", "1Gi"), ("90s", "2m")],
)
def test_figures_versions_and_units_are_compared(less, more):
    assert (compare(less, more), compare(more, less), compare(less, less)) == (-1, 1, 0)
