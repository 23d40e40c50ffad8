"""Stored text as HTML, as a difference, and as Mermaid."""

import re
from datetime import UTC, datetime

from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from fourfold.model.records import Note
from fourfold.model.replies import Answer
from fourfold.retrieval.briefs import brief_without_text
from fourfold_services.cli.views.mermaid import mermaid
from fourfold_services.server.web.history import difference
from fourfold_services.server.web.rendering import render_html
from tests.library import notes

quickly = settings(max_examples=80, deadline=None, derandomize=True, database=None)
_PIECES = [
    *"<>\"'`[]()!|#*_&;:%$\\\n ",
    *("<script>", "<img src=x onerror=y>", "[a](javascript:b)", "![a](http://x.example/i)"),
    *("[a](//x.example)", "<data:text/html,x>", "\n\n|a|\n|:-:|\n", "```", "end", "fa:fa-x", "é"),
]
markup = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=20).map("".join)


def note(content, **fields):
    day = datetime(2025, 1, 1, tzinfo=UTC)
    usual = {"id": "a", "domain": "architecture", "kind": "decision", "title": "Ledger"}
    times = dict.fromkeys(("at", "changed", "recorded", "since"), day)
    return Note(content=content, version=1, status="active", **times, **usual | fields)


@quickly
@given(markup, st.sampled_from(["decision", "commit"]))
def test_rendered_text_only_formats(text, kind):
    html = render_html(note(text, kind=kind, path="docs/a.md"))
    for element in BeautifulSoup(html, "html.parser").find_all():
        assert re.fullmatch(
            "p|a|em|strong|s|code|pre|[uo]l|li|h[3-6r]|br|blockquote|t.*", element.name
        )
        assert set(element.attrs) <= {"href", "rel", "target", "class", "start", "title"}
        assert element.get("href", "#/note").startswith(("#/note", "http:", "https:"))


def test_markdown_is_rendered_under_the_pages_headings():
    text = "# 7. Ledger\n\n## Why\n\nSee [the last](../adr/6%20a.md#x). ![plan](http://x.example/p.png)"
    assert render_html(note(text, path="docs/adr/7.md")) == (
        '<h3>Why</h3>\n<p>See <a href="#/note?id=docs%2Fadr%2F6%20a.md">the last</a>.'
        " [image: plan]</p>\n"
    )
    assert render_html(note("Ledger\n\n__init__ <b>", kind="commit")) == (
        '<p class="plain">__init__ &lt;b&gt;</p>'
    )


def test_a_difference_marks_the_words_and_leaves_out_far_lines():
    lines = [f"line {number}" for number in range(30)]
    old = "\n".join(lines)
    found = difference("text", old, old.replace("line 10", "row 10").replace("line 20\n", ""))
    lost = " ".join(piece.text for piece in found.before if piece.changed)
    assert sorted(lost.split()) == ["20", "line", "line"]
    assert (
        "".join(piece.text for piece in found.after)
        == "line 9\nrow 10\nline 11\n…\nline 19\nline 21"
    )


def test_mermaid_draws_the_path_in_its_lanes(empty):
    notes.story(empty.memory)
    notes.add(empty.memory, notes.SUCCESSOR)
    drawn = mermaid(empty.memory.traverse(start="ADR-1"))
    lanes = re.findall(r"subgraph (\w+)", drawn)
    assert lanes == ["requirements", "architecture", "code", "infrastructure"]
    node = {ref: name for name, ref in re.findall(r"(n\d+)\[.*?<br/>\w+ · (\S+)", drawn)}
    assert f'{node["LIB-1"]} -->|"decided by"| {node["ADR-1"]}' in drawn
    assert re.search(rf"{node['ADR-1']}\[.*superseded<br/>Caveat.*:::past", drawn)
    assert re.search(r'f0\["Stale code.*:::finding', drawn)
    assert "Nothing relevant" in mermaid(Answer(notes=()))


@quickly
@given(markup)
def test_a_mermaid_label_stays_text(title):
    rows = mermaid(Answer(notes=(brief_without_text(note("x", title=title)),))).splitlines()
    assert len(rows) == 4
    label = re.fullmatch(r' +n0\["(.*)<br/>decision · 2025-01-01"\]', rows[2])[1]
    assert not set(re.sub(r"#\d+;", "", label)) & set('<>"`[]|#*&;:%$\\')
    if len(title) < 90:
        assert re.sub(r"#(\d+);", lambda m: chr(int(m[1])), label) == " ".join(title.split())
