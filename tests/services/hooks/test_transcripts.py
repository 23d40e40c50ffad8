import json
import tracemalloc

from fourfold_services.hooks import transcripts
from fourfold_services.hooks.extract import extract_statements
from fourfold_services.hooks.transcripts import Transcript
from tests.services.hooks.claude import entry


def lines(*entries):
    return b"".join(json.dumps(one).encode() + b"\n" for one in entries)


def said(transcript):
    return [(message.by, message.text) for message in transcript.messages()]


def test_only_what_the_person_and_the_agent_said_is_read(folder):
    blocks = [
        {"type": "thinking", "thinking": "no"},
        {"type": "tool_use", "id": "1", "name": "Write", "input": {"text": "no"}},
        {"type": "text", "text": 'the key "tool_use_id"'},
        None,
    ]
    (file := folder / "t.jsonl").write_bytes(
        b"\xef\xbb\xbf"
        + lines(entry("user", "half \ud83d"), entry("assistant", blocks))
        + b"\r\nnot json \xff\n[]\n"
        + b"[" * 100_000
        + b"\n"
        + lines(
            entry("user", [{"type": "tool_result", "tool_use_id": "1", "content": "no"}]),
            entry("assistant", "no", isSidechain=True),
            entry("user", "no", isMeta=True),
            entry("user", "no", isCompactSummary=True),
            entry("user", "no", origin={"kind": "task-notification"}),
            entry("user", "This session is being continued from a previous conversation. No."),
            entry("attachment", "no"),
            {"type": "summary", "summary": "no"},
            {"type": ["user"], "message": 1},
            entry("user", "last", timestamp="never"),
        )
    )
    expected = [("person", "half \ud83d"), ("agent", 'the key "tool_use_id"'), ("person", "last")]
    assert said(Transcript(file)) == expected


def test_reading_goes_on_from_the_last_whole_line(folder):
    whole = lines(*(entry("user", f"line {n}") for n in range(3)))
    transcript, read = Transcript(file := folder / "t.jsonl"), []
    assert said(transcript) == []
    for length in range(len(whole) + 1):
        file.write_bytes(whole[:length])
        read += said(transcript)
    assert read == [("person", f"line {n}") for n in range(3)]

    file.write_bytes(lines(*(entry("user", f"another {n}") for n in range(4))))
    assert len(said(transcript)) == 4


def test_a_transcript_is_never_in_memory_as_a_whole(folder, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE", 200_000)
    chatter = [entry("assistant", "word " * 20_000)] * 40
    last = entry("assistant", "word " * 20_000 + "\n[fact] It ends.")
    (file := folder / "t.jsonl").write_bytes(lines(entry("user", "x" * 5_000_000), *chatter, last))
    tracemalloc.start()
    found = [s.text for m in Transcript(file).messages() for s in extract_statements(m.text, m.by)]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == ["It ends."]
    assert peak < file.stat().st_size / 2
