"""What a chat back end implements. `backends.py` says how to add one."""

import json
from dataclasses import dataclass
from typing import Protocol

from pydantic import JsonValue

#: English prose has about four bytes to a token; code, JSON and most other scripts have fewer.
BYTES_PER_TOKEN = {"likely": 4, "at most": 2}
#: A model that reasons first spends its output on that, before the reply begins.
_REASONING_TOKENS = 8_000
#: A reply may be this many times as long as expected before it is cut off.
_VERBOSITY = 3


@dataclass(frozen=True, slots=True)
class TokenCount:
    input: int = 0
    output: int = 0


@dataclass(frozen=True, slots=True)
class ChatRequest:
    instructions: str
    data: str
    schema: dict[str, JsonValue]
    """The JSON Schema of the reply."""
    reply_tokens: int
    """How many tokens a complete reply is expected to take."""
    reasoning: bool = False
    """The model has been seen to reason before it replies, so allow tokens for that."""

    @property
    def likely(self) -> TokenCount:
        """The tokens that the request will probably take."""
        size = len((self.instructions + self.data).encode())
        return TokenCount(size // BYTES_PER_TOKEN["likely"], self.reply_tokens)


@dataclass(frozen=True, slots=True)
class ChatReply:
    text: str
    finish: str
    """Why the reply ended: "stop", "length" if it was cut off, or "content_filter"."""
    tokens: TokenCount
    reasoned: bool
    """The model seems to have spent output tokens on reasoning."""


class Chat(Protocol):
    """A language model. A back end that subclasses this only has to write `complete`."""

    def complete(self, request: ChatRequest, *, structured: bool) -> ChatReply:
        """Make one call. Do not retry it: the caller counts every call, and backs off.

        Args:
            request: The instructions and data to send, as separate messages.
            structured: Hold the reply to `request.schema`, if the model can be held to one.

        Returns:
            The reply, which should be no longer than `ceiling(request).output` tokens.

        Raises:
            Fault: The call failed. The fault's kind decides whether and when it is tried again.
        """

    def ceiling(self, request: ChatRequest) -> TokenCount:
        """Return the most tokens that a request should take, which the budget reserves."""
        size = len((request.instructions + request.data + json.dumps(request.schema)).encode())
        output = _VERBOSITY * request.reply_tokens + (_REASONING_TOKENS if request.reasoning else 0)
        return TokenCount(size // BYTES_PER_TOKEN["at most"], output)

    def cost(self, tokens: TokenCount) -> float | None:
        """Return the price of these tokens in US dollars, or None if it is not known."""
        return None
