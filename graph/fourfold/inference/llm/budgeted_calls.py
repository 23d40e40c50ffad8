"""Makes one call to a chat model within the budget, and parses its reply as a JSON object."""

import json
import re
from dataclasses import replace

from pydantic import JsonValue

from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import Chat, ChatReply, ChatRequest, TokenCount
from fourfold.inference.llm.ledger import Ledger
from fourfold.inference.llm.options import LLM

#: Matches reasoning before the reply. The opening tag may be in the model's template instead.
_THOUGHTS = re.compile(r"\A(?!\s*[{`]).*?</think>", re.DOTALL)


def ask(client: Chat, ledger: Ledger, options: LLM, request: ChatRequest) -> dict[str, JsonValue]:
    """Return the model's reply as a JSON object, or raise a `Fault`.

    The call is repeated without a schema if the model cannot take one, and with more output tokens
    if it was cut off while reasoning. The ledger remembers both for later calls.
    """
    structured = options.model not in ledger.read().unstructured
    request = replace(request, reasoning=ledger.reasons(options.model))
    try:
        reply = _call_and_charge(client, ledger, options, request, structured)
    except Fault as fault:
        if fault.kind != "no structured output":
            raise
        # The instructions describe the reply too, and many models keep to that unaided.
        ledger.mark_no_schema(options.model, fault)
        reply = _call_and_charge(client, ledger, options, request, structured := False)
    with_reasoning = replace(request, reasoning=True)
    if (
        reply.finish == "length"
        and reply.reasoned
        and client.ceiling(with_reasoning) != client.ceiling(request)
    ):
        # This is not the default, since a server with a short context refuses so many tokens.
        ledger.allow_for_reasoning(options.model)
        reply = _call_and_charge(client, ledger, options, with_reasoning, structured)
    if reply.finish == "length":
        raise Fault("cut off", f"the reply ended unfinished, after {reply.tokens.output:,} tokens")
    if reply.finish == "content_filter":
        raise Fault("filtered", "the provider withheld the reply")
    return _extract_object(reply.text)


def _call_and_charge(
    client: Chat, ledger: Ledger, options: LLM, request: ChatRequest, structured: bool
) -> ChatReply:
    """Reserve a call's highest possible cost, make the call, and then record its actual cost."""
    most = client.ceiling(request)
    ledger.reserve(most, client.cost(most), options)

    def record_cost(taken: TokenCount) -> None:
        difference = TokenCount(taken.input - most.input, taken.output - most.output)
        ledger.correct(difference, client.cost(difference) or 0)

    try:
        reply = client.complete(request, structured=structured)
    except Fault as fault:
        # A provider may finish, and bill, a reply that nobody waited for.
        record_cost(request.likely if fault.kind == "time-out" else TokenCount())
        raise
    record_cost(reply.tokens)
    return reply


def _extract_object(text: str) -> dict[str, JsonValue]:
    """Extract the JSON object from a reply, which may wrap it in a code fence or a greeting."""
    text = _THOUGHTS.sub("", text)
    try:
        found: dict[str, JsonValue] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError):
        raise Fault("malformed", "the reply is not a JSON object") from None
    return found
