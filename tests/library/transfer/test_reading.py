import json

import pytest

from fourfold import InputError
from tests.library.notes import CEILING, DEMAND, add, get, raised, story, write_lines

DRAFTS = [
    {"domain": "requirements", "content": "Réserver en ligne", "ref": "LIB-1", "title": None},
    {"domain": "architecture", "content": "A queue, for LIB-1", "ref": "ADR-1", "at": "2025-01-31"},
]
GOOD = json.dumps(DRAFTS[0])


def refusal(memory, file):
    with pytest.raises(InputError) as caught:
        memory.load(file)
    assert not any(memory.status().notes.values())
    assert str(caught.value).startswith(str(file))
    assert len(str(caught.value).removeprefix(str(file))) < 300
    return str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\n \n")],
)
def test_drafts_are_read_as_editors_and_shells_save_them(memory, tmp_path, encoding, end):
    text = end.join(json.dumps(draft, ensure_ascii=False) for draft in DRAFTS)
    (tmp_path / "drafts.jsonl").write_bytes(text.encode(encoding))
    assert memory.load(tmp_path / "drafts.jsonl").new == 2
    memory.catch_up()
    note = get(memory, "LIB-1")
    assert (note.content, [k.type for k in note.links]) == ("Réserver en ligne", ["decided_by"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"domain": "code", "content": "cut', "not JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b"[" * 100_000, "not JSON"),
        (b'{"domain": "code", "content": "caf\xe9"}', "not UTF-8"),
        (b'{"content": "x"}', "domain: Field required"),
        (b'{"domain": "code", "content": "x", "kind": "deploy"}', "kind: 'deploy'"),
        (b'{"domain": "code", "content": "x", "at": "01/02/2025"}', "at: '01/02/2025' is not"),
        (b'{"domain": "code", "content": "x", "colour": 1}', "colour: no such field"),
        (b'{"domain": "code", "content": "\\ud83d"}', "content: "),
        (b'{"record": "note"}', "an export must begin with its header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_named_and_nothing_is_stored(memory, tmp_path, line, message):
    (tmp_path / "drafts.jsonl").write_bytes(f"{GOOD}\n\n".encode() + line)
    assert f"line 3: {message}" in refusal(memory, tmp_path / "drafts.jsonl")


def test_a_json_array_is_refused_with_the_way_to_convert_it(memory, tmp_path):
    (tmp_path / "drafts.json").write_text(json.dumps(DRAFTS, indent=2))
    assert "jq -c" in refusal(memory, tmp_path / "drafts.json")


def test_a_missing_file_is_named(memory, tmp_path):
    assert "No such file" in refusal(memory, tmp_path / "absent.jsonl")


@pytest.fixture
def records(open_file):
    source = open_file("source")
    story(source)
    add(source, CEILING, DEMAND)
    return list(source.export())


def test_a_newer_format_is_refused(memory, records, tmp_path):
    records[0]["format"] += 1
    assert "newer Fourfold" in refusal(memory, write_lines(tmp_path / "e.jsonl", records))


def test_fields_that_a_later_release_adds_are_passed_over(memory, records, tmp_path):
    memory.load(write_lines(tmp_path / "e.jsonl", [r | {"colour": "red"} for r in records]))
    assert raised(memory) == ["conflict"]


def test_an_export_cut_at_any_line_is_refused(memory, records, tmp_path):
    for kept in range(1, len(records)):
        assert "cut short" in refusal(memory, write_lines(tmp_path / "e.jsonl", records[:kept]))


@pytest.mark.parametrize("record", ["note", "version"])
def test_an_export_that_lacks_a_record_is_refused(memory, records, tmp_path, record):
    records.remove(next(r for r in records if r["record"] == record))
    assert "damaged" in refusal(memory, write_lines(tmp_path / "e.jsonl", records))


@pytest.mark.parametrize(
    ("record", "damage", "message"),
    [
        ("note", {"kind": "poem"}, "kind: 'poem'"),
        ("note", {"private": True}, "has no author"),
        ("note", {"record": "poem"}, "record: use one of"),
        ("note", {"author": "\ud83d"}, "not valid Unicode"),
        ("version", {"content": "\ud83d"}, "not valid Unicode"),
        ("version", {"at": "then"}, "at: 'then' is not a date"),
        ("version", {"attributes": json.loads('{"a":' * 220 + "1" + "}" * 220)}, "nested"),
        ("link", {"confidence": 7}, "confidence: "),
        ("link", {"target": "nobody"}, "nobody is referred to"),
        ("revision", {"evidence": ["nobody"]}, "nobody is referred to"),
        ("finding", {"state": "closed"}, "state: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_record_is_refused(memory, records, tmp_path, record, damage, message):
    next(r for r in records if r["record"] == record).update(damage)
    assert message in refusal(memory, write_lines(tmp_path / "e.jsonl", records))


@pytest.mark.parametrize("key", ["thresholds", "earlier thresholds", "verdict 1"])
def test_a_damaged_setting_is_refused(memory, records, tmp_path, key):
    records.insert(1, {"record": "state", "key": key, "value": "{"})
    assert "line 2" in refusal(memory, write_lines(tmp_path / "e.jsonl", records))
