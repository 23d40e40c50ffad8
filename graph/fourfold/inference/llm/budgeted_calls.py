"""A call that is paid for within the budget, and whose reply is at least a JSON object."""

import json
import re
from dataclasses import replace

from pydantic import JsonValue

from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat, ChatReply, ChatRequest, TokenCount
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM

#: The opening tag may be part of the model's template, and so not of its reply.
_THOUGHTS = re.compile(r"\A(?!\s*[{`]).*?</think>", re.DOTALL)


def ask(client: Chat, ledger: Ledger, options: LLM, request: ChatRequest) -> dict[str, JsonValue]:
    structured = options.model not in ledger.read().unstructured
    request = replace(request, reasoning=ledger.reasons(options.model))
    try:
        reply = _paid(client, ledger, options, request, structured)
    except Fault as fault:
        if fault.kind != "no structured output":
            raise
        # The instructions describe the reply too, and many models keep to that unaided.
        ledger.do_without_schema(options.model, fault)
        reply = _paid(client, ledger, options, request, structured := False)
    roomy = replace(request, reasoning=True)
    if (
        reply.finish == "length"
        and reply.reasoned
        and client.ceiling(roomy) != client.ceiling(request)
    ):
        # Not every call gets this room: a server with a short context refuses to promise it.
        ledger.allow_for_reasoning(options.model)
        reply = _paid(client, ledger, options, roomy, structured)
    if reply.finish == "length":
        raise Fault("cut off", f"the reply ended unfinished, after {reply.tokens.output:,} tokens")
    if reply.finish == "content_filter":
        raise Fault("filtered", "the provider withheld the reply")
    return _object_in(reply.text)


def _paid(
    client: Chat, ledger: Ledger, options: LLM, request: ChatRequest, structured: bool
) -> ChatReply:
    most = client.ceiling(request)
    ledger.reserve(most, client.cost(most), options)

    def settle(taken: TokenCount) -> None:
        difference = TokenCount(taken.input - most.input, taken.output - most.output)
        ledger.correct(difference, client.cost(difference) or 0)

    try:
        reply = client.complete(request, structured=structured)
    except Fault as fault:
        # A provider may finish, and bill, a reply that nobody waited for.
        settle(request.likely if fault.kind == "time-out" else TokenCount())
        raise
    settle(reply.tokens)
    return reply


def _object_in(text: str) -> dict[str, JsonValue]:
    """Without a schema to hold it, a model wraps its JSON in a fence or a greeting."""
    text = _THOUGHTS.sub("", text)
    try:
        found: dict[str, JsonValue] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise Fault("malformed", "the reply is not a JSON object") from None
    return found
