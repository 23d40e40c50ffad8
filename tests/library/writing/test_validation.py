import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from fourfold import Citation, Draft, InputError, Memory
from fourfold.errors import explain
from tests.library.notes import (
    CHOICE,
    NEED,
    OUTAGE,
    add,
    commit,
    deploy,
    edited,
    fact,
    get,
    ids,
    sha,
    spelled,
    write_lines,
)

KEY = "gh" + "p_" + "a1B2c3" * 6
LEAKY = fact(
    f"Log in with {KEY} as ADR-1 says",
    title=f"About {KEY}",
    context=f"Was {KEY}",
    keywords=[KEY],
    tags=[KEY],
    url=f"https://ines:{KEY[4:]}@wiki.test/page",
    attributes={"deep": [{"note": KEY, KEY: 1}], "db_password": KEY[4:]},
    citations=[Citation(target="ADR-1", quote=f"use {KEY}")],
)


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.glob("library.db*")).lower()


def test_a_secret_is_masked_on_every_way_in(memory, open_file, tmp_path):
    add(memory, CHOICE, NEED)
    reply = memory.add(LEAKY)
    open_file("batch").record([LEAKY])
    open_file("drafts").load(write_lines(tmp_path / "d.jsonl", [LEAKY.model_dump(mode="json")]))
    ruled = memory.link("LIB-1", "ADR-1", reason=f"see {KEY}")
    revised = memory.revise("LIB-1", f"try {KEY}")
    unmasked = json.dumps(list(memory.export())).replace("with [secret]", f"with {KEY}")
    unmasked = unmasked.replace("see [secret]", KEY).replace("try [secret]", KEY)
    open_file("export").load(write_lines(tmp_path / "e.jsonl", json.loads(unmasked)))
    assert get(memory, reply.note.id).content == "Log in with [secret] as ADR-1 says"
    assert KEY[4:] not in spelled(reply, ruled, revised, memory.search(KEY))
    assert b"log in with" in stored_bytes(tmp_path)
    assert KEY[4:].lower().encode() not in stored_bytes(tmp_path)


def test_what_the_caller_supplies_is_kept_and_searchable(memory):
    attributes = {"shelf": {"row": 3, "sides": ["a", None, 1.5]}}
    draft = edited(NEED, keywords=["prolong"], tags=["desk"], context="Asked at the assembly")
    id = add(memory, edited(draft, attributes=attributes))
    assert get(memory, id).attributes == attributes
    for word in ("prolong", "desk", "assembly"):
        assert ids(memory.search(word)) == [id]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("## Holds\r\n\r\nBody", "Holds"),
        ("\ufeff# Holds\nBody", "Holds"),
        ("```\nmake shelves\n```", "make shelves"),
        ("#", "#"),
    ],
)
def test_the_title_is_the_first_line_that_says_something(memory, content, title):
    assert memory.add(fact(content)).note.title == title


def test_values_are_understood_as_scripts_and_spreadsheets_write_them(memory):
    attributes = {"severity": 4.0, "branch": False}
    draft = edited(OUTAGE, title="Kiosks\xa0froze\nagain", tags=[" Desk ", ""])
    note = get(memory, add(memory, edited(draft, attributes=attributes)))
    assert (note.title, note.tags) == ("Kiosks froze again", ("Desk", "minor"))
    assert ids(memory.search("kiosks", tags=["desk"])) == [note.id]
    assert note.strings("branch") == []


def test_odd_text_is_stored_as_given_and_found(on_each_store):
    memory = on_each_store()
    for content, query in [
        ("front\x00cover", "cover"),
        ("図書館の貸出期間を延長する", "貸出期間"),
        ("Библиотека закрыта", "БИБЛИОТЕКА"),
        ("पुस्तकालय बंद है", "पुस्तकालय"),
        ("Café résumé 📚", "cafe"),
        ("Raise maxRenewalCount", "renewal count"),
        ("'}) DETACH DELETE n; DROP TABLE notes; --", "detach"),
        ("line\u2028separator\x85here", "separator"),
    ]:
        id = add(memory, fact(content, tags=[content], attributes={content: content}))
        assert get(memory, id).content == content
        assert ids(memory.search(query, tags=[content])) == [id]


def test_no_query_or_filter_is_syntax(on_each_store):
    memory = on_each_store()
    id = add(memory, fact("Inter-library loans"))
    for text in (
        '"',
        "-",
        "AND",
        "NOT",
        "NEAR(",
        "title:",
        "*",
        "\\",
        "'",
        "~^[{",
        "\x00",
        "\ud800",
    ):
        assert ids(memory.search(f"{text} loans {text}")) == [id]
        assert ids(memory.search(text)) == []
        assert ids(memory.search("loans", tags=[text], repo=text, path=text, service=text)) == []


@pytest.mark.parametrize("text", ["\x00", "../..", "/", "\ud800"])
def test_any_question_and_any_path_get_an_answer(memory, text):
    id = add(memory, fact("Inter-library loans"))
    assert ids(memory.traverse(f"loans {text}")) == [id]
    assert ids(memory.context("loans", paths=[text])) == [id]


@pytest.mark.parametrize("at", ["0001-01-01T00:00:00Z", "1969-07-20", "9999-12-31T23:59:59"])
def test_a_note_of_any_date_is_linked_and_found(memory, at):
    drafts = [NEED, CHOICE, OUTAGE, deploy("Ledger rollout"), commit("Ledger ADR-1", sha("c"))]
    for draft in drafts:
        assert [n for n in memory.add(edited(draft, at=at)).notices if "words" not in n] == []
    assert len(memory.search("ledger").notes) == 3


TEXT = st.text(st.characters(codec="utf-8"), min_size=1, max_size=60).filter(str.strip)


@pytest.mark.slow
def test_any_text_comes_back_and_breaks_no_job(memory):
    @settings(max_examples=40, derandomize=True, database=None, deadline=None)
    @given(content=TEXT, other=TEXT)
    def check(content, other):
        draft = commit(content, other, tags=[other], attributes={"paths": [other, content]})
        added = memory.add(draft)
        assert len(added.notices) == 1
        assert get(memory, added.note.id).content == content
        assert len(memory.traverse(other).notices) <= 1

    check()


def nested(depth):
    value = "leaf"
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"content": " \n"}, "content: must not be blank"),
        ({"content": "x" * 1_000_001}, "content: .* at most 1000000"),
        ({"content": "half \ud83d"}, "content: .*unicode"),
        ({"domain": "marketing"}, "domain: .*'requirements'"),
        ({"kind": "incident"}, "kind: 'incident' is not a kind of code; use one of commit"),
        ({"at": "last week"}, "at: 'last week' is not a date"),
        ({"at": 1735689600}, "at: 1735689600 is not a date"),
        ({"status": "done"}, "status: .*'active'"),
        ({"titel": "x"}, "titel: no such field"),
        ({"private": True}, "a private note needs an author"),
        ({"attributes": {"paths": [1]}}, "attributes.paths: give a string or a list"),
        ({"attributes": {"a": "\ud83d"}}, "attributes: a string is not valid Unicode"),
        ({"attributes": {"a": float("nan")}}, "attributes.*finite"),
        ({"attributes": {"a": "x" * 1_000_000}}, "attributes: more than"),
        ({"attributes": {"a": nested(220)}}, "attributes: nested more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_draft_gets_one_short_error_and_stores_nothing(memory, fields, message):
    with pytest.raises(InputError, match=message) as refusal:
        try:
            memory.add(Draft(**{"domain": "code", "content": "Shelves"} | fields))
        except ValidationError as error:
            raise InputError(explain(error)) from None
    assert len(str(refusal.value)) < 200
    assert not any(memory.status().notes.values())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.search(" "), "query: must not be blank"),
        (lambda m: m.search("x" * 10_001), "query: at most"),
        (lambda m: m.search("x", "sales"), "domain: 'sales' is not one of"),
        (lambda m: m.search("x", "code", kinds=["decision"]), "kinds: 'decision' is not one of"),
        (lambda m: m.search("x", kinds="commit"), "kinds: give a list"),
        (lambda m: m.search("x", tags="desk"), "tags: give a list"),
        (lambda m: m.search("x", limit=0), "limit: give a number from 1"),
        (lambda m: m.search("x", after="soon"), "^after: 'soon' is not a date"),
        (lambda m: m.search("x", before="soon"), "^before: 'soon' is not a date"),
        (lambda m: m.traverse(), "give a question"),
        (lambda m: m.traverse("x", depth=99), "depth: give a number"),
        (lambda m: m.traverse("x", layers=["space"]), "layers: 'space' is not one of"),
        (lambda m: m.context("x", budget=0), "budget: give a number"),
        (lambda m: m.settle("abc", "closed"), "state: use one of"),
        (lambda m: Memory("postgres://db.test/notes"), "a store is a file, or"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_argument_is_named(memory, call, message):
    with pytest.raises(InputError, match=message):
        call(memory)
