"""Which model to ask, and how much it may cost."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from fourfold.errors import InputError


@dataclass(frozen=True, slots=True)
class LLM:
    model: str
    """`agent/claude`, `agent/codex`, or a name as litellm has it, such as `ollama_chat/qwen3`."""
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    """By default litellm reads the provider's own variable."""
    timeout: float = 120
    """Seconds to wait for one reply."""
    budget: float | None = None
    """US dollars, for the project over its whole life."""
    token_budget: int | None = None
    """The same in tokens, for a model that has no price."""
    prompts: str | Path | None = None
    """A folder whose files replace the prompts of the same name."""
    batch: int = 8
    """The most notes in one call. Lower it for a model with a short context."""

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise InputError("llm: the model's name must not be blank")
        if not 0 < self.timeout < math.inf or self.batch < 1:
            raise InputError("llm: timeout and batch must be above zero")
        if not all(limit is None or limit >= 0 for limit in (self.budget, self.token_budget)):
            raise InputError("llm: a budget must not be negative")


def is_agent(model: str) -> bool:
    """Whether a model's name asks for the user's installed agent, as `agent/claude` does."""
    return model.strip().lower().partition("/")[0] == "agent"


def on_this_machine(url: str) -> bool:
    try:
        return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")
    except ValueError:
        return False
