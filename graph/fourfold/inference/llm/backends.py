"""Chooses the chat back end by the prefix of the model's name.

To add one, write a subclass of `Chat` that takes the `LLM` options, and add a line to `BACKENDS`.
The line `"acme": "fourfold.inference.llm.acme:AcmeChat"` would serve `FOURFOLD_LLM=acme/large`.
A module is imported only when its back end is chosen.
"""

from collections.abc import Callable
from pkgutil import resolve_name

from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat
from fourfold.inference.llm.options import LLM, is_agent

#: By the name up to its second slash, or its first. The empty prefix serves all other names.
BACKENDS = {
    "": "fourfold.inference.llm.litellm_chat:LiteLLMChat",
    "agent/claude": "fourfold.inference.llm.claude_chat:ClaudeChat",
    "agent/codex": "fourfold.inference.llm.codex_chat:CodexChat",
}


def open_chat(options: LLM) -> Chat:
    """Create the back end for a model, or raise a `Fault` of the kind "setup"."""
    parts = options.model.split("/")
    prefix = next(p for p in ("/".join(parts[:2]), parts[0], "") if p in BACKENDS)
    if is_agent(options.model) and not prefix:
        known = " or ".join(filter(is_agent, BACKENDS))
        raise Fault("setup", f"{options.model} is not a known agent; use {known}")
    create: Callable[[LLM], Chat] = resolve_name(BACKENDS[prefix])
    return create(options)
