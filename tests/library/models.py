"""Tiny but real ONNX models, so that tests of embedding need no download."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

#: The words of a group mean the same. Any other word means almost nothing.
SYNONYMS = (("car", "automobile"), ("book", "tome"), ("fine", "penalty"), ("the", "payment"))


def write_model(folder, *, seed=0, width=16):
    words = ["[UNK]", *(word for group in SYNONYMS for word in group)]
    tokenizer = Tokenizer(models.WordLevel({w: n for n, w in enumerate(words)}, "[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(width, width)))[0]
    rows = [axes[0] / 1000, *(axes[n] for n, group in enumerate(SYNONYMS, 1) for _ in group)]
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "model.onnx").write_bytes(_lookup_network(np.array(rows, "<f4")))
    return str(folder)


def _lookup_network(table):
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "lookup",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, None)],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(table, "table")],
    )
    opsets = [helper.make_opsetid("", 13)]
    return helper.make_model(graph, ir_version=8, opset_imports=opsets).SerializeToString()
