from fourfold import Draft
from fourfold_services.ingest import ingest
from tests.services.ingest.exports import files, records
from tests.services.sources.reading import record

AGENTS = """# Shop

@README.md

## Style

- Indent with {}.
- Name tests for
  their behaviour.

Never:
- push to main

Test with:

```sh
make test
```

<!-- fourfold:begin -->
- Recalled text.
<!-- fourfold:end -->
"""
PAGE = """---
fourfold_id: {}
domain: code
kind: convention
title: Tabs
tags: [style]
---
{}

<!-- fourfold:generated -->
Linked, because of [[Carts|carts]].
"""


def conventions(memory):
    return {n["content"]: n["status"] for n in records(memory, "note") if n["kind"] == "convention"}


def test_a_changed_convention_retires_the_one_that_it_replaces(memory, shop):
    for indent in ("tabs", "spaces"):
        shop.commit("Instruct", {"AGENTS.md": AGENTS.format(indent)})
        ingest(memory, [shop.root])
    assert conventions(memory) == {
        "Indent with tabs.": "retired",
        "Indent with spaces.": "active",
        "Name tests for\ntheir behaviour.": "active",
        "Never: push to main": "active",
        "Test with:\n\n```sh\nmake test\n```": "active",
    }


def test_a_vault_gives_notes_with_tags_and_links(memory, shop):
    pages = {
        ".obsidian/app.json": "{}",
        "Ideas/Saved carts.md": "---\ntags: shop\ndate: 2025-03-02\n---\n[[queue#Why|It]] #idea",
        "Queue.md": record(),
        "Plain.md": "Nothing but `#code` and ![[photo.png]]. %% unsaid %%",
    }
    shop.write({f"../vault/{name}": text for name, text in pages.items()})
    ingest(memory, [shop.root.parent / "vault"])
    notes = files(memory)
    idea, plain = notes["Ideas/Saved carts.md"], notes["Plain.md"]
    assert (idea["title"], idea["at"][:10], idea["kind"]) == ("Saved carts", "2025-03-02", "fact")
    assert {"shop", "idea"} <= set(idea["tags"]) and notes["Queue.md"]["kind"] == "decision"
    assert "code" not in plain["tags"] and "unsaid" not in plain["content"]
    stated = [k for k in records(memory, "link") if k["origin"] == "reference"]
    assert [{k["source"], k["target"]} for k in stated] == [{idea["id"], notes["Queue.md"]["id"]}]


def test_an_exported_page_does_not_bring_back_a_purged_note(memory, shop):
    erased = memory.add(Draft(domain="code", kind="convention", content="Be rude.")).note.id
    memory.purge([erased])
    shop.write({"../vault/a.md": PAGE.format(erased, "Be rude.")})
    assert ingest(memory, [shop.root.parent / "vault"]).kinds == {}


def test_an_exported_page_never_multiplies_its_note(memory, shop):
    known = memory.add(Draft(domain="code", kind="convention", content="Indent with tabs.")).note.id
    pages = {
        "a.md": PAGE.format(known, "Indent with tabs."),
        "b.md": PAGE.format("0" * 16, "Be brief."),
    }
    shop.write({f"../vault/{name}": text for name, text in pages.items()})
    report = ingest(memory, [shop.root.parent / "vault"])
    assert conventions(memory) == {"Indent with tabs.": "active", "Be brief.": "active"}
    assert (report.new, [group.examples for group in report.skipped]) == (1, [["a.md"]])
