import json
from contextlib import contextmanager

import pytest

from fourfold.admin.doctor import Doctor
from fourfold.memory import deliveries
from fourfold.model.drafts import MAX_LINE, Citation
from fourfold.stores.records import Change, Job
from fourfold.upgrades import step_10_secrets
from fourfold.writing import validation
from tests.library.notes import CEILING, CHOICE, DEMAND, OUTAGE, commit, fact, sha

SECRET = "Vq7hT2" + "mKw9Lx4Zr8Bn"
SETUP = f"Set up the ledger for ADR-1 with API_KEY_EU={SECRET} today.\n\nKiosks need it."
WRITTEN = [
    CHOICE,
    commit(SETUP, sha("setup"), "2025-03-01"),
    fact(f"The ledger's replica, {'which is far away, ' * 3}has DB_PASS_RO={SECRET}"),
    fact(f"Log in: mysql -u desk -p{SECRET}", "NOTE-1", "2025-03-02"),
    fact("Log in through the gateway.", "NOTE-1", "2025-03-03"),
    fact("The cache is warm.", title="Cache", attributes={"db_pass": SECRET}),
]


@contextmanager
def without_masking():
    """The upgrade masks secrets in forms that an earlier release did not recognise."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(validation, "_mask_draft", lambda draft: draft)
        patch.setattr(deliveries, "mask_body", lambda body: body)
        yield


def fill(memory):
    with without_masking():
        ids = memory.record(WRITTEN).ids
        memory.deliver("generic", "deploy", json.dumps({"db_pass": SECRET}))
    memory.catch_up()
    store, project = memory._store, memory._project
    link = next(link for link in store.links(project, [ids[1]]) if ids[0] in link.ends)
    verdict = link.but(origin="person", state="rejected", reason=f"Both say {SECRET.lower()}.")
    answer = {f"llm answer {ids[1]} comparison": json.dumps({"rulings": [{"reason": SECRET}]})}
    store.commit(project, Change(links=[verdict], state=answer))
    return ids, verdict


def upgrade(memory):
    step_10_secrets.apply(memory._store, memory._project, memory._clock())


def holds_a_piece(text):
    return any(SECRET[n : n + 4].lower() in text.lower() for n in range(len(SECRET) - 3))


def test_stored_secrets_are_masked_and_all_else_stays(on_each_store):
    memory = on_each_store()
    store, project = memory._store, memory._project
    ids, verdict = fill(memory)
    links = [(link.key, link.state, link.origin) for link in store.all_links(project)]
    upgrade(memory)
    stored = [
        list(memory.export()),
        store.passages(project, ids, None),
        store.vocabulary(project),
        store.state(project, ""),
        store.journal(project, 0),
    ]
    assert not holds_a_piece(str(stored))
    assert set(store.ids(project)) == set(ids)
    assert not store.tombstones(project)
    assert [(link.key, link.state, link.origin) for link in store.all_links(project)] == links
    assert verdict.but(reason="Both say [secret].") in list(store.all_links(project))
    assert Job(ids[1], "index") in store.queued(project)
    assert Doctor(memory).examine() == []

    upgrade(memory)
    assert list(memory.export())[1:] == stored[0][1:]


def test_writing_the_same_source_again_doubles_no_note(memory):
    ids, _ = fill(memory)
    upgrade(memory)
    assert memory.record(WRITTEN).ids == ids


def test_an_earlier_export_is_masked_and_doubles_no_note(open_file, tmp_path):
    ids, _ = fill(old := open_file("old"))
    header, *records = old.export()
    file = tmp_path / "old.jsonl"
    file.write_text("\n".join(map(json.dumps, [header | {"format": 2}, *records])))
    new = open_file("new")
    new.load(file)
    assert not holds_a_piece(str(list(new.export())))
    assert new.record(WRITTEN).ids == ids


def test_no_trace_is_left_in_the_file(memory, tmp_path):
    fill(memory)
    upgrade(memory)
    data = b"".join(file.read_bytes() for file in tmp_path.glob("library.db*"))
    assert not holds_a_piece(data.decode("latin-1"))


def test_a_title_or_a_quote_that_is_cut_inside_a_secret_keeps_none_of_it():
    draft = fact(f"Admin guide\n\npassword=admin and token={SECRET}", title=f"Admin {SECRET[:9]}…")
    assert validation.validate_draft(draft).draft.title == "Admin [secret]…"


def test_revisions_and_findings_that_quote_a_secret_are_masked(memory):
    said = f" with API_KEY_EU={SECRET}."
    leaking = [
        one.model_copy(update={"content": one.content.replace(".", said, 1)})
        for one in (OUTAGE, CEILING, DEMAND)
    ]
    full = Citation(target="ADR-1", quote="db_pass: a1b2c3".rjust(MAX_LINE))
    with without_masking():
        memory.record([CHOICE, *leaking, fact("The quote is at its limit.", citations=(full,))])
    memory.catch_up()
    quoting = {record["record"] for record in memory.export() if holds_a_piece(str(record))}
    assert quoting >= {"revision", "finding"}
    upgrade(memory)
    assert not holds_a_piece(str(list(memory.export())))
    assert Doctor(memory).examine() == []
