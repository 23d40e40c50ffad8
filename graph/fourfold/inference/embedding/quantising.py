"""Writes a copy of a network with 8-bit weights, if that gives nearly the same vectors.

    python -m fourfold.inference.embedding.quantising NETWORK TOKENIZER COPY

It runs in a process of its own, since it needs several times the memory that the copy does.

A few channels of a transformer carry values twenty times the usual, and would leave the others
only a few of a byte's steps. So part of their size is moved from the input into the weights, as in
SmoothQuant (Xiao et al., 2022). That takes MiniLM from a cosine of 0.992 with itself to 0.997.
"""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from fourfold.inference.embedding.pooling import PROBE, network_input, pool_to_unit_vector
from fourfold.stores.records import Vectors

#: These sentences are run to find the channels with large values. Any few would do.
_SAMPLES = (
    PROBE,
    "Why did we move the cache from Redis 6.2 to PostgreSQL (see ADR-14)?",
    "fix: handle null in src/api/parser.py. Latency rose to 900 ms, so users could not log in!",
    "Yes",
)
_UNSEEN = "Invoices must be kept for ten years, and an auditor may ask for any of them."
#: The lowest cosine with the original that the copy may have for each sentence. The probe's is high
#: enough for a project to treat the two as the same model.
_AGREEMENT = {PROBE: 0.996, _UNSEEN: 0.993}
#: Seven bits. With eight, sums overflow on processors without VNNI.
_STEPS = 63
_CONTRIB = "com.microsoft"


def write_copy(network: Path, tokenizer: Path, copy: Path) -> None:
    words = Tokenizer.from_file(str(tokenizer))
    words.no_padding()
    original = onnx.load(network)
    model = _quantise(original, words)
    cosines = (_vectors(original, words) * _vectors(model, words)).sum(axis=1)
    if not (cosines >= list(_AGREEMENT.values())).all():
        model = original
    onnx.save(model, copy, save_as_external_data=True, location="weights")


def _vectors(model: onnx.ModelProto, words: Tokenizer) -> Vectors:
    session = InferenceSession(model.SerializeToString())
    inputs = (network_input(session, words.encode(text).ids) for text in _AGREEMENT)
    return np.stack([pool_to_unit_vector(session.run(None, one)[0]) for one in inputs])


def _quantise(original: onnx.ModelProto, words: Tokenizer) -> onnx.ModelProto:
    graph = original.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "MatMul"
        and (weights := tensors.get(node.input[1]))
        and (len(weights.dims), weights.data_type) == (2, onnx.TensorProto.FLOAT)
    }
    if not products:
        return original
    sizes = _channel_sizes(original, list(dict.fromkeys(products.values())), words)

    def constant(name: str, values: np.ndarray) -> str:
        tensors[name] = numpy_helper.from_array(values, name)
        return name

    nodes = []
    for node in graph.node:
        if (source := products.get(result := node.output[0])) is None:
            nodes.append(node)
            continue
        if (shrinking := f"{source} shrinking") not in tensors:
            factors = constant(shrinking, 1 / sizes[source])
            nodes.append(helper.make_node("Mul", [source, factors], [f"{source} even"]))
        grown = numpy_helper.to_array(tensors[node.input[1]]) * sizes[source][:, None]
        step = np.maximum(np.abs(grown).max(axis=0), 1e-12) / _STEPS
        inputs = [
            f"{source} even",
            constant(f"{result} bytes", np.rint(grown / step).astype(np.int8)),
            constant(f"{result} step", step),
        ]
        nodes.append(helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=_CONTRIB))
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in tensors.items() if name in used]
    versions = {_CONTRIB: 1} | {opset.domain: opset.version for opset in original.opset_import}
    return helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, kept),
        ir_version=original.ir_version,
        opset_imports=[helper.make_opsetid(*pair) for pair in versions.items()],
    )


def _channel_sizes(
    original: onnx.ModelProto, names: list[str], words: Tokenizer
) -> dict[str, Vectors]:
    """Return the factor by which to shrink each channel of each of these tensors."""
    watched = onnx.ModelProto()
    watched.CopyFrom(original)
    watched.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = InferenceSession(watched.SerializeToString())
    runs = [session.run(names, network_input(session, words.encode(text).ids)) for text in _SAMPLES]
    sizes = {}
    for name, values in zip(names, zip(*runs, strict=True), strict=True):
        peaks = np.abs(np.concatenate([v.reshape(-1, v.shape[-1]) for v in values])).max(axis=0)
        usual = max(float(np.quantile(peaks, 0.9)), 1e-6)
        sizes[name] = np.maximum(peaks / usual, 1) ** np.float32(0.6)
    return sizes


if __name__ == "__main__":
    write_copy(*map(Path, sys.argv[1:]))
