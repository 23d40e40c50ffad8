import shutil

import pytest

from fourfold import ModelError
from fourfold.inference.embedding import embedder, encoder
from tests.library.models import write_model
from tests.library.notes import CHOICE, NEED, add, between, edited, fact, get, ids, story

VAN = fact("A car brings returns back", "DOC-1")
FEES = fact("A fine is charged weekly", "DOC-2")


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "first")


def waiting(memory):
    return {queue.stage: queue.waiting for queue in memory.status().jobs}


def test_a_model_in_a_folder_finds_notes_by_meaning(open_file, model):
    memory = open_file(model=model)
    van = add(memory, FEES, VAN)
    answer = memory.search("automobile")
    assert (ids(answer), answer.notices) == ([van], ())
    assert (memory.status().model, waiting(memory)) == (model, {})


def test_the_default_model_finds_a_paraphrase_and_prints_nothing(open_file, capfd):
    memory = open_file(model="auto")
    late = add(memory, fact("Staff rota for weekends"), fact("Overdue books incur a daily fine"))
    assert ids(memory.search("penalty charged when returning novels late"))[0] == late
    assert capfd.readouterr().out == ""


def test_without_its_model_a_note_is_stored_linked_found_and_embedded_later(open_file, tmp_path):
    memory = open_file(model=str(tmp_path / "late"))
    add(memory, NEED, CHOICE)
    added = memory.add(VAN)
    found = memory.search("returns")
    assert ids(found) == [added.note.id]
    for notices in (
        added.notices,
        found.notices,
        memory.traverse("car").notices,
        memory.catch_up(),
    ):
        assert "words alone" in notices[0]
    assert between(memory, "LIB-1", "ADR-1") == {("decided_by", "accepted")}
    (queue,) = memory.status().jobs
    assert (queue.stage, queue.failed) == ("embed", 3)
    assert "late" in queue.error

    memory = open_file(model=write_model(tmp_path / "late"))
    assert memory.catch_up() == []
    assert (ids(memory.search("automobile")), waiting(memory)) == ([added.note.id], {})


def test_a_running_process_tries_a_failed_model_again(open_file, tmp_path, monkeypatch):
    monkeypatch.setattr(embedder, "RETRY_SECONDS", 0)
    memory = open_file(model=str(tmp_path / "late"))
    van = add(memory, VAN)
    write_model(tmp_path / "late")
    memory.catch_up()
    assert ids(memory.search("automobile")) == [van]


@pytest.mark.parametrize("file", ["model.onnx", "tokenizer.json"])
def test_a_damaged_model_is_named_in_the_reply(open_file, model, tmp_path, file):
    (tmp_path / "first" / file).write_bytes(b"half a download")
    memory = open_file(model=model)
    (notice,) = memory.add(VAN).notices
    assert file in notice
    assert len(memory.search("car").notes) == 1


def test_a_model_that_fails_midway_loses_no_write(open_file, model, monkeypatch):
    memory = open_file(model=model)
    add(memory, FEES)
    with monkeypatch.context() as patch:
        patch.setattr(encoder.load(model), "_session", None)
        added = memory.add(VAN)
        assert "failed" in added.notices[0]
        assert ids(memory.search("car")) == [added.note.id]
    memory.catch_up()
    assert ids(memory.search("automobile")) == [added.note.id]


@pytest.mark.parametrize("width", [16, 24])
def test_another_model_is_never_mixed_in(open_file, model, tmp_path, width):
    first = open_file(model=model)
    add(first, FEES)
    second = open_file(model=write_model(tmp_path / "second", seed=1, width=width))
    added = second.add(VAN)
    assert "fourfold reindex" in added.notices[0]
    assert ids(second.search("penalty")) == ids(first.search("automobile")) == []
    first.catch_up()
    assert ids(first.search("automobile")) == [added.note.id]


def test_a_model_is_known_in_another_folder(open_file, model, tmp_path):
    van = add(open_file(model=model), VAN)
    moved = shutil.move(model, tmp_path / "moved")
    assert ids(open_file(model=str(moved)).search("automobile")) == [van]


def test_a_project_finds_its_model_from_any_folder(open_file, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    van = add(open_file(model="first"), VAN)
    monkeypatch.chdir(tmp_path / "first")
    encoder.load.cache_clear()
    assert ids(open_file(model="auto").search("automobile")) == [van]


def test_reindex_changes_the_model_for_everybody_and_keeps_the_graph(
    on_each_store, model, tmp_path
):
    memory, bystander = on_each_store(model=model), on_each_store(model="auto")
    story(memory)
    van = add(memory, VAN)
    memory.link("LIB-1", "ADR-1", accept=False)
    before = list(memory.export())
    assert ids(bystander.search("automobile")) == [van]
    second = write_model(tmp_path / "second", seed=1, width=24)
    assert memory.reindex(second) == []
    assert (memory.status().model, list(memory.export())) == (second, before)
    assert ids(memory.search("automobile")) == ids(bystander.search("automobile")) == [van]


def test_reindex_with_a_model_that_does_not_load_keeps_the_vectors(open_file, model, tmp_path):
    memory = open_file(model=model)
    van = add(memory, VAN)
    with pytest.raises(ModelError, match="must hold"):
        memory.reindex(str(tmp_path))
    assert ids(memory.search("automobile")) == [van]


def test_reindex_on_auto_keeps_the_projects_model(open_file, model):
    van = add(open_file(model=model), VAN)
    memory = open_file()
    assert memory.reindex("auto") == []
    assert (memory.status().model, ids(memory.search("automobile"))) == (model, [van])


def test_an_edit_changes_what_a_note_means(open_file, model):
    memory = open_file(model=model)
    van = add(memory, edited(VAN, at="2025-01-01"), edited(VAN, content="A book trolley"))
    assert (ids(memory.search("automobile")), ids(memory.search("tome"))) == ([], [van])
    assert ids(memory.search("automobile", as_of="2025-02-01")) == [van]
    assert ids(memory.search("tome", as_of="2025-02-01")) == []


@pytest.mark.slow
def test_a_long_document_is_found_by_its_last_paragraph(open_file, model):
    memory = open_file(model=model)
    body = "\n\n".join(f"Rule {n}. " + "Shelve returns promptly. " * 20 for n in range(600))
    id = add(memory, FEES, fact(f"Handbook\n\n{body}\n\nPark any car behind our annexe."))
    (by_words,) = open_file().search("annexe").notes
    assert by_words.id == id
    assert "annexe" in by_words.passage
    assert ids(memory.search("automobile")) == [id]
    assert get(memory, id).content.endswith("annexe.")
