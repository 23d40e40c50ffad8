"""Chooses the chat back end by the prefix of the model's name.

To add one, write a subclass of `Chat` that takes the `LLM` options, and add a line to `BACKENDS`.
The line `"acme": "fourfold.inference.llm.acme:AcmeChat"` would serve `FOURFOLD_LLM=acme/large`.
A module is imported only when its back end is chosen.
"""

from collections.abc import Callable
from pkgutil import resolve_name

from fourfold.inference.llm.interface import Chat
from fourfold.inference.llm.options import LLM

#: By the part of the name before its first slash. The empty prefix serves all other names.
BACKENDS = {
    "": "fourfold.inference.llm.litellm_chat:LiteLLMChat",
}


def open_chat(options: LLM) -> Chat:
    """Create the back end for a model, or raise a `Fault` of the kind "setup"."""
    prefix = options.model.partition("/")[0]
    create: Callable[[LLM], Chat] = resolve_name(BACKENDS.get(prefix, BACKENDS[""]))
    return create(options)
