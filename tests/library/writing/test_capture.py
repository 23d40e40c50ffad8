import pytest

from fourfold import Atom, InputError, NotFoundError
from tests.library.notes import add, between, commit, get, ids, sha, spelled, write_lines

RAW = "So, um, the importer chokes on tabs and apparently we always squash before merging."
TABS = Atom(content="The importer fails on tab characters", paths=["src/importer.py"])
SQUASH = Atom(content="Squash commits before merging", kind="convention")


def one(memory, content, **fields):
    options = {
        name: fields.pop(name)
        for name in ("scope", "thread", "private", "overheard")
        if name in fields
    }
    return memory.capture(content, [Atom(content=content, **fields)], **options).notes[0].id


def test_the_raw_text_is_each_notes_trace_and_is_never_recalled(on_each_store):
    memory = on_each_store()
    captured = memory.capture(RAW, [TABS, SQUASH])
    assert [note.kind for note in captured.notes] == ["fact", "convention"]
    assert {get(memory, note.id).attributes["trace"] for note in captured.notes} == {captured.trace}
    assert get(memory, captured.trace).content == RAW
    asked = "apparently the importer chokes"
    replies = memory.search(asked), memory.traverse(asked), memory.context(asked), memory.notes()
    assert captured.notes[0].id in spelled(*replies)
    assert captured.trace not in spelled(*replies)
    assert memory.capture(RAW, [TABS, SQUASH]).notes == captured.notes


def test_one_bad_note_stores_none(memory):
    for bad, cause in (
        ({"kind": "trace"}, "kind"),
        ({"corrects": "ADR-9"}, "no note"),
        ({"content": " "}, "blank"),
    ):
        with pytest.raises(InputError, match=cause):
            memory.capture(RAW, [TABS, Atom(**{"content": "Something"} | bad)])
    assert [line["record"] for line in memory.export()] == ["header", "end"]


def test_what_was_recalled_is_not_captured_again(memory):
    memory.capture(RAW, [TABS])
    line = memory.context("importer tabs").text
    again = memory.capture(
        line, [Atom(content=line), Atom(content="the importer fails on tab characters.")]
    )
    assert (again.notes, len(again.notices)) == ((), 2)
    assert len(memory.notes()) == 1


def test_a_correction_supersedes_the_note_that_it_names(on_each_store):
    memory = on_each_store()
    wrong = one(memory, "The importer listens on port 8080", domain="infrastructure")
    right = one(memory, "The importer listens on port 8443", corrects=wrong[:8])
    assert (get(memory, wrong).status, get(memory, wrong).superseded_by) == ("superseded", (right,))
    assert (get(memory, right).kind, get(memory, right).domain) == ("correction", "infrastructure")
    assert ids(memory.context("importer port")) == [right]
    memory.link(right, wrong, accept=False)
    assert get(memory, wrong).current


@pytest.mark.parametrize(
    ("correction", "supersedes"),
    [
        ("The nightly export writes to the archive bucket, not the reports bucket.", True),
        ("The nightly export no longer writes to the reports bucket", True),
        ("The weekly export writes to the archive bucket", False),
        ("Invoices go to the archive, not the reports bucket", False),
        ("The nightly export writes to the reports bucket, not the archive bucket", False),
    ],
)
def test_a_correction_that_names_no_note_needs_to_say_what_was_wrong(
    memory, correction, supersedes
):
    earlier = one(memory, "The nightly export writes to the reports bucket")
    one(memory, correction, kind="correction")
    assert get(memory, earlier).current != supersedes


def test_a_private_correction_ends_a_shared_note_only_once_it_is_shared(open_file):
    ines, omar = open_file(viewer="ines"), open_file(viewer="omar")
    wrong = one(omar, "The importer listens on port 8080")
    right = one(ines, "It is 8443", corrects=wrong, private=True)
    assert get(omar, wrong).current
    shared = ines.share(right)
    assert get(omar, wrong).superseded_by == (shared.id,)
    with pytest.raises(NotFoundError):
        omar.get([get(omar, shared.id).attributes["trace"]])


@pytest.mark.parametrize("way", ["captured", "reviewed"])
def test_a_blocker_stays_in_front_until_something_resolves_it(memory, way):
    blocker = one(
        memory, "The staging certificate has expired", kind="blocker", domain="infrastructure"
    )
    one(memory, "Staging has a certificate of its own", kind="convention")
    assert ids(memory.context("staging certificate"))[0] == ids(memory.context(""))[0] == blocker
    if way == "captured":
        fix = one(memory, "Renewed it", resolves=blocker)
    else:
        fix = add(memory, commit("Renew it", sha("renew")))
        memory.resolve(blocker, fix)
    assert blocker not in ids(memory.context("staging certificate")) + ids(memory.context(""))
    assert get(memory, blocker).superseded_by == (fix,)
    assert between(memory, blocker, fix) == {("relates_to", "accepted")}
    memory.undo(memory.revisions(blocker)[0].id)
    assert get(memory, blocker).current


def test_a_hold_replaces_its_threads_last_and_is_offered_only_at_a_start(on_each_store):
    ines, omar = on_each_store(viewer="ines"), on_each_store(viewer="omar")
    ines.hold("Wrote the parser", "tabs")
    ines.hold("Parser done, tests next", "tabs")
    ines.hold("Reading the invoices", "billing")
    start = ines.context("", thread="tabs").text.splitlines()
    assert len(start) == 2 and "tests next" in start[0]
    assert (
        ines.search("parser").notes == ines.context("parser").notes == omar.context("").notes == ()
    )
    ines.hold("", "tabs")
    assert "Parser" not in ines.context("").text


def test_what_is_overheard_is_private_and_a_settled_suggestion_never_returns(open_file):
    ines, omar = open_file(viewer="ines"), open_file(viewer="omar")
    heard = [
        SQUASH.model_copy(update={"suggested": True}),
        TABS.model_copy(update={"suggested": True}),
    ]
    squash, tabs = ines.capture(RAW, heard, overheard=True, llm=False).notes
    assert {note.id for note in ines.notes(kinds=["suggestion"])} == {squash.id, tabs.id}
    assert ines.search("squash").notes == ()
    kept = ines.keep(squash.id)
    ines.discard(tabs.id)
    ines.capture(RAW, heard, overheard=True, llm=False)
    assert ines.notes(kinds=["suggestion"]) == []
    assert (kept.kind, ids(ines.search("squash")), ids(omar.search("squash"))) == (
        "convention",
        [kept.id],
        [],
    )
    shared = ines.share(kept.id)
    assert ids(omar.search("squash")) == [shared.id]
    assert get(omar, shared.id).attributes["llm"] is False


def test_a_note_is_offered_only_within_its_scope(open_file):
    shop, depot = open_file(viewer="ines", repo="shop"), open_file(viewer="ines", repo="depot")
    task = one(shop, "Lint waits until the end", scope="task", thread="tabs")
    repo = one(shop, "Lint is run by make", scope="repository")
    project = one(shop, "Lint warnings are errors")
    own = one(shop, "I like lint output sorted", scope="personal")
    assert set(ids(shop.context("lint", thread="tabs"))) == {task, repo, project, own}
    assert set(ids(shop.context("lint", thread="other"))) == {repo, project, own}
    assert set(ids(depot.context("lint"))) == {project, own}
    assert [note.id for note in shop.notes(scope="task")] == [task]


def test_personal_notes_follow_their_author_through_projects(on_each_store):
    author = f"ines-{on_each_store().status().project}"
    own = one(on_each_store(viewer=author), "I like lint output sorted", scope="personal")
    elsewhere = on_each_store("-other", viewer=author)
    assert ids(elsewhere.search("lint")) == [own] == [note.id for note in elsewhere.notes()]
    assert [standing.id for standing in elsewhere.use([own])] == [own]
    assert get(elsewhere, own).private
    assert on_each_store(viewer="omar").search("lint").notes == ()
    assert own not in spelled(list(on_each_store(viewer=author).export()))


def test_everything_captured_survives_an_export(open_file, tmp_path):
    memory, other = open_file(viewer="ines"), open_file("other", viewer="ines")
    memory.capture(RAW, [TABS.model_copy(update={"subjects": ("Ana",)})])
    memory.hold("Tests next")
    other.load(write_lines(tmp_path / "all.jsonl", memory.export()))
    other.catch_up()
    assert other.context("").text == memory.context("").text != ""
    assert other.notes(subject="Ana") == memory.notes(subject="Ana") != []
