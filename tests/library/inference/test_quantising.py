import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from fourfold.inference.embedding import encoder, quantising, sessions
from fourfold.inference.embedding.embedder import DEFAULT_MODEL
from fourfold.inference.embedding.files import locate
from tests.library.models import write_model
from tests.library.notes import add, fact, ids

pytestmark = pytest.mark.slow

TEXTS = [
    "Overdue books incur a daily fine",
    "Why is the catalogue indexed at night?",
    "Move the reservation queue out of the web process, because a restart lost its entries. " * 6,
]


@pytest.fixture
def original(monkeypatch):
    """The default model as it is published."""
    with monkeypatch.context() as patch:
        patch.setattr(sessions, "_SMALL", 10**12)
        return encoder.OnnxEmbedder(DEFAULT_MODEL)


def test_the_copy_is_quantised_and_close_to_the_original(original):
    cosines = (original.encode(TEXTS) * encoder.load(DEFAULT_MODEL).encode(TEXTS)).sum(axis=1)
    assert 0.994 < cosines.min() <= cosines.max() < 0.9999


def test_a_vector_does_not_depend_on_the_texts_beside_it():
    model = encoder.load(DEFAULT_MODEL)
    assert np.array_equal(model.encode(TEXTS), [model.encode([text])[0] for text in TEXTS])


def test_a_project_that_the_original_embedded_goes_on_with_the_copy(
    open_file, original, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("fourfold.inference.embedding.embedder.load", lambda _: original)
        late = add(open_file(model="auto"), fact("Staff rota for weekends"), fact(TEXTS[0]))
    answer = open_file(model="auto").search("penalty charged when returning novels late")
    assert (ids(answer)[0], answer.notices) == (late, ())


def test_a_network_that_would_change_too_much_is_copied_as_it_is(tmp_path, monkeypatch):
    monkeypatch.setattr(quantising, "_STEPS", 3)
    quantising.write_copy(*locate(DEFAULT_MODEL), tmp_path / "copy.onnx")
    copy = onnx.load(tmp_path / "copy.onnx", load_external_data=False)
    assert not [node for node in copy.graph.node if "Quantize" in node.op_type]


def test_a_damaged_copy_is_made_again(tmp_path, monkeypatch):
    expected = encoder.load(DEFAULT_MODEL).encode(TEXTS)
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "fourfold", "models")
    shutil.copytree(cache, tmp_path / "fourfold" / "models")
    for weights in tmp_path.glob("fourfold/models/*/weights"):
        with weights.open("r+b") as file:
            file.seek(-(2**20), os.SEEK_END)
            file.write(bytes(2**20))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert np.array_equal(encoder.OnnxEmbedder(DEFAULT_MODEL).encode(TEXTS), expected)


def test_the_runtime_keeps_no_telemetry(tmp_path):
    home, model = tmp_path / "home", write_model(tmp_path / "model")
    home.mkdir()
    code = f"from fourfold.inference.embedding.encoder import load; load({model!r}).encode(['car'])"
    places = {"HOME": str(home), "XDG_CACHE_HOME": str(home)}
    subprocess.run([sys.executable, "-c", code], env=places, check=True)
    assert not list(home.iterdir())
