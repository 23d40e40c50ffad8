"""Restricted tracker text is never shared, whichever way and in whichever order it comes."""

import json
from itertools import permutations

import pytest

from fourfold import Draft, InputError, Memory
from fourfold_services import vault
from fourfold_services.ingest import ingest
from fourfold_services.webhooks.worker import process_deliveries
from tests.services.webhooks import payloads as p
from tests.services.webhooks.sending import Hooks

PLAN = "Acquire Walrus Limited in May, before the harbour vote."
ASIDE = "Their narwhal fleet must be part of the deal."
OPEN = "Buy a second fleet."
LEVEL = {"id": "1", "name": "Board only"}


def issue(at, confidential, text=PLAN):
    own = {"iid": 7, "title": text, "description": text, "state": "opened"}
    times = {"created_at": p.iso(0), "updated_at": p.iso(at)}
    return own | times | {"confidential": confidential}


def gitlab(at, confidential, text=PLAN, kind="issue"):
    return p.gitlab(kind, issue(at, confidential, text))


def remark(at, confidential=False, **own):
    own |= {"id": 71, "note": ASIDE, "noteable_type": "Issue", "created_at": p.iso(at)}
    return p.gitlab("note", own, issue=issue(at, confidential))


def jira(at, **more):
    return p.jira("jira:issue_updated", at, description=PLAN, **more)


def jira_comment(at, **more):
    comment = {"body": ASIDE, "created": p.iso(1), "updated": p.iso(at)} | more
    return p.jira("comment_updated", at, comment=comment)


def dump(at, *comments, **fields):
    one = jira(at, **fields).body["issue"]
    one["fields"]["comment"] = {"comments": [comment.body["comment"] for comment in comments]}
    return json.dumps({"issues": [one]})


def table(at, level, key="Issue key"):
    updated = f"{p.hour(at):%d/%b/%y %I:%M %p}"
    return (
        f"Summary,{key},Issue Type,Updated,Security Level,Description,Comment\n"
        f'Reserve a cabin,FERRY-7,Story,{updated},{level},"{PLAN}",{updated};ann;{ASIDE}\n'
    )


@pytest.fixture
def read(hooks, tmp_path):
    (folder := tmp_path / "exports").mkdir()

    def read(name, text):
        (folder / name).write_text(text)
        return ingest(hooks.memory, [folder / name])

    return read


def known(memory):
    """Which of the two texts the store has, by any record."""
    said = json.dumps([*memory.export(), memory._store.state(memory._project, "")]).lower()
    return {word for word in ("walrus", "narwhal") if word in said}


BOTH = {"walrus", "narwhal"}


@pytest.mark.parametrize(
    "events",
    [
        *permutations([gitlab(0, False), remark(1), gitlab(2, True, kind="work_item")]),
        [gitlab(0, False), remark(1, True)],
        [gitlab(1, True), gitlab(1, False)],
        *permutations([jira(0), jira_comment(3), jira(2, security=LEVEL)]),
    ],
)
def test_a_restricted_ticket_and_its_comments_are_gone_in_any_order(hooks, events):
    hooks.send(*events, events[0])
    assert (hooks.notes(), known(hooks.memory)) == ([], set())


def test_its_quotes_go_too_and_no_byte_is_left(hooks, tmp_path):
    hooks.send(jira(0), jira_comment(1))
    decision = "Rent a longer pier, as FERRY-7 needs."
    hooks.memory.add(Draft(domain="architecture", content=decision, at=p.hour(1)))
    assert hooks.rows("link") and hooks.rows("revision")
    hooks.send(jira(2, security=LEVEL))
    assert [note["content"] for note in hooks.notes()] == [decision]
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("hooks.db*")).lower()
    assert b"walrus" not in stored and b"narwhal" not in stored
    with pytest.raises(InputError, match="restricts"):
        hooks.memory.add(
            Draft(domain="requirements", ref="FERRY-7", content=PLAN, attributes={"tracker": "x"})
        )


@pytest.mark.parametrize(
    "events", [*permutations([gitlab(0, False), gitlab(1, True), gitlab(2, False, OPEN)])]
)
def test_a_ticket_that_is_public_again_returns_without_its_earlier_words(hooks, events):
    hooks.send(*events)
    assert ([note["content"] for note in hooks.notes()], known(hooks.memory)) == ([OPEN], set())
    assert hooks.memory.withdrawn() == []


def test_a_delivery_that_waits_is_not_lost_to_a_withdrawal(hooks):
    hooks.send(gitlab(0, False))
    receipt, _ = hooks.store(gitlab(1, True))
    hooks.store(gitlab(2, False))
    process_deliveries(hooks.memory, hooks.settings, [receipt.id])
    assert hooks.notes() == []
    process_deliveries(hooks.memory, hooks.settings)
    assert [note["content"] for note in hooks.notes()] == [PLAN]


MARKS = [
    {"visibility": {"type": "role", "value": "Board"}},
    {"jsdPublic": False},
    {"properties": [{"key": "sd.public.comment", "value": {"internal": "true"}}]},
]


@pytest.mark.parametrize("mark", MARKS)
def test_a_comment_that_becomes_restricted_goes_alone_and_can_return(hooks, read, mark):
    read("early.csv", table(0, ""))
    hooks.send(jira(1), jira_comment(1), jira_comment(2, **mark), jira_comment(1))
    read("again.csv", table(0, ""))
    assert known(hooks.memory) == {"walrus"}
    hooks.send(jira_comment(3))
    assert known(hooks.memory) == BOTH


@pytest.mark.parametrize(
    ("event", "kept"),
    [
        (gitlab(0, True), set()),
        (remark(0, True), set()),
        (remark(0, internal=True), set()),
        (jira(0, security=LEVEL, comment={"body": ASIDE}), set()),
        (jira(0, comment={"body": ASIDE} | MARKS[1]), {"walrus"}),
        (jira_comment(0, **MARKS[2]), set()),
    ],
)
def test_restricted_words_do_not_reach_the_inbox(hooks, event, kept):
    hooks.store(event)
    assert known(hooks.memory) == kept
    assert process_deliveries(hooks.memory, hooks.settings)[0].fate != "failed"
    assert known(hooks.memory) == kept


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("new.json", dump(2, jira_comment(1), security=LEVEL)),
        ("new.csv", table(2, "Board only", "Work item key")),
        # Its clock is that of a zone west of UTC.
        ("west.csv", table(-5, "Board only")),
    ],
)
def test_a_dump_withdraws_a_ticket_and_an_older_one_does_not_bring_it_back(hooks, read, name, text):
    hooks.send(jira(1), jira_comment(1))
    assert "restricted" in " ".join(read(name, text).notices)
    read("old.json", dump(1, jira_comment(1), security=None))
    read("later-without-the-field.json", dump(40, jira_comment(1)))
    assert known(hooks.memory) == set()
    read("later.json", dump(41, jira_comment(1), security=None))
    assert known(hooks.memory) == BOTH


@pytest.mark.parametrize("form", ["csv", "json"])
def test_gitlabs_exports_withdraw_what_its_events_stored(hooks, read, form):
    hooks.send(gitlab(0, False), remark(1))
    url = f"{gitlab(0, False).body['project']['web_url']}/-/issues/7"
    forms = {
        "csv": "Issue ID,URL,Title,State,Confidential,Updated At (UTC)\n"
        f'7,{url},"{PLAN}",Open,Yes,{p.hour(2):%Y-%m-%d %H:%M:%S}\n',
        "json": json.dumps([issue(2, True) | {"web_url": url}]),
    }
    read(f"export.{form}", forms[form])
    assert known(hooks.memory) == set()


def test_a_row_of_a_list_follows_its_confidential_column(hooks, read):
    for mark, expected in (("No", {"walrus"}), ("Yes", set()), ("", {"walrus"})):
        read("requirements.csv", f'ID,Requirement,Confidential\nR-1,"{PLAN}",{mark}\nR-2,{OPEN},\n')
        assert known(hooks.memory) == expected
        assert hooks.note("R-2").status == "active"


@pytest.mark.parametrize("order", [1, -1])
def test_a_comment_from_csv_and_from_json_is_one_note(hooks, read, order):
    for name, text in [("a.csv", table(1, "")), ("a.json", dump(1, jira_comment(1)))][::order]:
        read(name, text)
    read("b.csv", table(1, ""))
    (current,) = [note for note in hooks.notes("feedback") if note["status"] == "active"]
    assert current["path"].endswith("a.json")


def test_a_restriction_reaches_other_clones_exports_and_the_vault(hooks, tmp_path):
    hooks.send(gitlab(0, False), remark(1))
    pages, old, new = hooks.memory.exchange({}).pages, tmp_path / "old", tmp_path / "new"
    old.write_text("\n".join(map(json.dumps, hooks.memory.export())))
    vault.export(hooks.memory, tmp_path / "vault")
    written = {path.name: path.read_text() for path in (tmp_path / "vault").rglob("*.md")}
    with Memory(tmp_path / "clone.db", model=None) as clone:
        clone.exchange(pages)
        assert known(clone) == BOTH
        hooks.send(gitlab(2, True))
        pages = clone.exchange(hooks.memory.exchange(pages).pages).pages
        assert known(clone) == known(hooks.memory) == set()
        assert "Walrus" not in str(pages) and "narwhal" not in str(pages)
        new.write_text("\n".join(map(json.dumps, clone.export())))
        Hooks(clone).send(gitlab(3, False, OPEN))
        pages = clone.exchange(pages).pages

    vault.export(hooks.memory, tmp_path / "vault")
    assert len(written) == 2 and not list((tmp_path / "vault").rglob("*.md"))
    for name, text in written.items():
        (tmp_path / "vault" / name).write_text(text)
    ingest(hooks.memory, [tmp_path / "vault"])
    assert hooks.notes() == []
    for number, files in enumerate([(old, new), (new, old)]):
        with Memory(tmp_path / f"{number}.db", model=None) as other:
            for export in files:
                other.load(export)
            assert known(other) == set()

    hooks.memory.exchange(pages)
    assert [note["content"] for note in hooks.notes()] == [OPEN]


def test_a_ticket_is_withdrawn_and_returns_on_each_kind_of_store(open_memory):
    hooks, reader = Hooks(open_memory(model=None)), open_memory(model=None)
    hooks.send(gitlab(0, False), remark(1))
    assert reader.search("Walrus").notes
    hooks.send(gitlab(2, True), gitlab(0, False))
    assert not reader.search("Walrus narwhal").notes and not known(reader)
    hooks.send(gitlab(3, False, OPEN))
    assert [note.title for note in reader.search("fleet").notes] == [OPEN]
