"""Tiny but real ONNX models, so that tests of embedding need no download."""

import numpy as np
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
    """One Gather node. The numbers are the field numbers of onnx.proto."""
    float32, int64 = 1, 7
    weights = _message(*((1, size) for size in table.shape), (2, float32), (8, "table"))
    graph = _message(
        (1, _message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))),
        (2, "lookup"),
        (5, weights + _message((9, table.tobytes()))),
        (11, _tensor("input_ids", int64)),
        (12, _tensor("states", float32)),
    )
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


def _tensor(name, element):
    return _message((1, name), (2, _message((1, _message((1, element))))))


def _message(*fields):
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += _varint(number << 3) + _varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += _varint(number << 3 | 2) + _varint(len(data)) + data
    return encoded


def _varint(number):
    return (
        bytes([number & 0x7F | 0x80]) + _varint(number >> 7) if number > 0x7F else bytes([number])
    )
