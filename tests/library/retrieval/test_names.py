"""Finding a note by a name with symbols, by a sha of any length, and by its file."""

import pytest

from fourfold import InputError
from tests.library.notes import add, between, commit, fact, get, ids, incident, module

LANGUAGES = ("C++", "C#", "C", "F#", "F", ".NET", "Net", "g++")
SHA = "4e07" + "40" * 30


def test_a_search_tells_names_apart_by_their_symbols(on_each_store):
    memory = on_each_store()
    notes = {name: add(memory, fact(f"The tool is built with {name}.")) for name in LANGUAGES}
    for name, id in notes.items():
        assert ids(memory.search(name)) == ids(memory.search(name.lower())) == [id]
    add(memory, fact("Do not write count++ in a macro"))
    assert len(memory.search("count").notes) == 1
    assert ids(memory.search("c++17")) == [notes["C++"]]


@pytest.mark.parametrize("digits", [4, 5, 6, 7, 12, 40, 41, 64])
def test_a_sha_of_any_length_finds_its_commit(memory, digits):
    sha = SHA[:digits]
    early = add(memory, incident(f"Mail was late, caused by commit {sha}.", at="2025-02-01"))
    change = add(memory, commit("Round prices", SHA, "2025-01-01"))
    late = add(memory, incident(f"Checkout failed; introduced in `{sha}`.", at="2025-03-01"))
    assert get(memory, sha).id == get(memory, sha.upper()).id == change
    assert ids(memory.traverse(sha))[0] == ids(memory.search(sha))[0] == change
    for id in (early, late):
        assert between(memory, id, change) == {("caused_by", "accepted")}


def test_a_number_is_a_sha_only_where_the_text_says_so(memory):
    change = add(memory, commit("Round prices", "2024" + "1" * 35 + "a", "2025-01-01"))
    year = add(memory, fact("The ledger was begun in 2024."))
    named = add(memory, fact("The ledger was begun by commit 2024111."))
    assert [bool(between(memory, id, change)) for id in (year, named)] == [False, True]


def test_an_ambiguous_sha_says_so(memory):
    add(memory, *(commit(f"Change {digit}", "ab12c" + digit * 35) for digit in "01"))
    with pytest.raises(InputError, match="fits 2 notes, so give more digits"):
        get(memory, "ab12c")
    answer = memory.traverse("ab12c")
    assert answer.notes == () and "more digits" in answer.notices[0]
    assert get(memory, "ab12c1").title == "Change 1"


@pytest.mark.parametrize("path", ["a.py", "x.c", "Makefile", ".env", "README.MD", "cafe\u0301.py"])
@pytest.mark.parametrize("folder", ["", "src/"])
def test_a_file_is_found_by_its_name(memory, path, folder):
    file = add(memory, module("Does a thing.", path=folder + path))
    assert get(memory, path.replace("e\u0301", "\u00e9")).id == file


def test_a_name_that_two_files_have_says_so(memory):
    add(memory, *(module("Does a thing.", path=path) for path in ("a/x.py", "b/x.py")))
    with pytest.raises(InputError, match=r"fits 2 notes.*[ab]/x\.py"):
        get(memory, "x.py")


@pytest.mark.parametrize("merge", [True, False])
def test_a_commit_of_the_same_title_does_not_hide_one_that_says_more(memory, merge):
    title = "Set the MTU to 1450"
    why = f"{title}\n\nThe overlay adds a header of fifty bytes, so larger packets were dropped."
    explained = add(memory, commit(why, "a1" * 20, "2025-01-01"))
    add(memory, commit(title, "b2" * 20, "2025-01-02", attributes={"merge": merge}))
    assert ids(memory.traverse("Why is the MTU set to 1450?")) == [explained]
