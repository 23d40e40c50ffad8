"""Opening a network so that it is quick and takes little memory.

An ONNX file is read into memory whole, although half of a sentence model is a table of words of
which few are ever used. A quantised copy with its weights in a file of their own is mapped instead:
only what is used is read, and all processes share it. The copy is only a cache: its vectors and the
original's can be mixed.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path

import onnxruntime
from platformdirs import user_cache_path

from fourfold.stores.heap import trim_heap

_NETWORK, _CHECKSUM = "model.onnx", "checksum"
#: Part of the cache key. Raise it when `quantising` changes.
_COPY_VERSION = 3
#: How many copies the cache keeps, counting those of other models and releases.
_MOST_COPIES = 4
#: In bytes. A smaller network is not worth a copy.
_SMALL = 20_000_000


def open_session(network: Path, tokenizer: Path) -> onnxruntime.InferenceSession:
    onnxruntime.disable_telemetry_events()
    try:
        large = network.stat().st_size > _SMALL
        session = _open_cached_copy(network, tokenizer) if large else _session(network)
    except Exception:  # No cache can be written, or the model is bad, which opening it will say.
        session = _session(network)
    trim_heap()
    return session


def _open_cached_copy(network: Path, tokenizer: Path) -> onnxruntime.InferenceSession:
    """Open the cached quantised copy of a network, making it first if need be."""
    stat = network.stat()
    made_of = f"{network.resolve()} {stat.st_size} {stat.st_mtime_ns} {_COPY_VERSION}"
    cache = user_cache_path("fourfold", appauthor=False) / "models"
    folder = cache / hashlib.sha256(os.fsencode(made_of)).hexdigest()[:16]
    if folder.exists() and not _is_intact(folder):
        shutil.rmtree(folder, ignore_errors=True)
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            (copy := Path(scratch, "copy")).mkdir()
            making = [sys.executable, "-P", "-m", "fourfold.inference.embedding.quantising"]
            subprocess.run(
                [*making, network.absolute(), tokenizer.absolute(), copy / _NETWORK],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
            )
            (copy / _CHECKSUM).write_bytes(_checksum(copy))
            for part in copy.iterdir():
                with part.open("rb+") as file:
                    os.fsync(file.fileno())
            with suppress(OSError):  # Another process was quicker.
                copy.rename(folder)
        for old in sorted(cache.iterdir(), key=lambda one: one.stat().st_mtime)[:-_MOST_COPIES]:
            shutil.rmtree(old, ignore_errors=True)
    try:
        return _session(folder / _NETWORK)
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _is_intact(folder: Path) -> bool:
    """Verify a copy's checksum. Damaged weights would still load, and give meaningless vectors."""
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder)
    except OSError:
        return False


def _checksum(folder: Path) -> bytes:
    total = 0
    for part in sorted(set(folder.iterdir()) - {folder / _CHECKSUM}):
        with part.open("rb") as file:
            while block := file.read(2**18):
                total = zlib.crc32(block, total)
    return b"%08x" % total


def _session(network: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # The second thread sleeps between products. Spinning, it doubles the time on a busy machine.
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(network), options, providers=["CPUExecutionProvider"])
