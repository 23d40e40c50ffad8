"""Finding a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import re
import sys
from pathlib import Path

from fourfold.errors import ModelError

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


def canonical_name(model: str) -> str:
    """Make a folder's name absolute, so that it means the same model in any working directory."""
    folder = Path(model).expanduser()
    return str(folder.absolute()) if folder.is_dir() else model


def locate(model: str) -> tuple[Path, Path]:
    """Return the paths of a model's ONNX file and tokenizer, downloading them if need be."""
    folder = Path(model).expanduser()
    if not folder.is_dir():
        if not _HUB_NAME.fullmatch(model):
            raise ModelError(f"{model} is neither a folder nor a Hugging Face model name")
        return _from_hub(model, _NETWORKS[0]), _from_hub(model, _TOKENIZER)
    network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
    if network is None or not (folder / _TOKENIZER).is_file():
        raise ModelError(f"{folder} must hold {_TOKENIZER} and one of {', '.join(_NETWORKS)}")
    return network, folder / _TOKENIZER


def is_downloaded(model: str) -> bool:
    """Whether `locate` would download nothing."""
    if Path(model).expanduser().is_dir() or not _HUB_NAME.fullmatch(model):
        return True
    from huggingface_hub import try_to_load_from_cache

    names = _NETWORKS[0], _TOKENIZER
    return all(isinstance(try_to_load_from_cache(model, name), str) for name in names)


def _from_hub(model: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(model, name)
    if isinstance(cached, str):
        return Path(cached)
    sys.stderr.write(f"Downloading {name} of {model} from huggingface.co\n")
    try:
        return Path(hf_hub_download(model, name))  # Draws its progress bar on stderr.
    except Exception as error:  # The hub's errors and its HTTP client's have no common base.
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(f"cannot download {name} of {model} ({cause})") from error
