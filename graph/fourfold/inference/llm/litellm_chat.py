"""The default chat back end, which calls any provider that litellm knows."""

import os
import re
from dataclasses import replace
from typing import Any

from fourfold.inference.llm.faults import Fault, Kind
from fourfold.inference.llm.interface import (
    BYTES_PER_TOKEN,
    Chat,
    ChatReply,
    ChatRequest,
    TokenCount,
)
from fourfold.inference.llm.options import LLM, on_this_machine
from fourfold.text.pieces import clip
from fourfold.text.secrets import MASK, mask

_ABOUT_SCHEMAS = re.compile(
    r"response_format|json[ _]?(?:schema|mode)|structured output|grammar|tool[ _](?:use|choice)"
    r"|support (?:tools|function)",
    re.IGNORECASE,
)


class LiteLLMChat(Chat):
    def __init__(self, options: LLM) -> None:
        self._options = options
        self._litellm = _import_litellm()
        table, name = self._litellm.model_cost, options.model
        # Not `get_model_info`, which asks some providers over the network.
        self._model_info: dict[str, Any] = (
            table.get(name) or table.get(name.partition("/")[2]) or {}
        )

    def cost(self, tokens: TokenCount) -> float | None:
        """Return the list price from litellm's table, or None if the model is not in it."""
        prices = [self._model_info.get(f"{side}_cost_per_token") for side in ("input", "output")]
        if prices[0] is None or prices[1] is None:
            return None
        return float(tokens.input * prices[0] + tokens.output * prices[1])

    def ceiling(self, request: ChatRequest) -> TokenCount:
        reasons = request.reasoning or bool(self._model_info.get("supports_reasoning"))
        most = super().ceiling(replace(request, reasoning=reasons))
        allowed = self._model_info.get("max_output_tokens") or most.output
        return TokenCount(most.input, min(most.output, allowed))

    def complete(self, request: ChatRequest, *, structured: bool) -> ChatReply:
        options = self._options
        local = options.base_url is not None and on_this_machine(options.base_url)
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        shape = {"response_format": {"type": "json_schema", "json_schema": schema}}
        try:
            response = self._litellm.completion(
                model=options.model,
                messages=[
                    {"role": "system", "content": request.instructions},
                    {"role": "user", "content": request.data},
                ],
                api_base=options.base_url,
                # The OpenAI client insists on a key, but a local server must not get a real one.
                api_key=options.api_key or ("none" if local else None),
                timeout=options.timeout,
                max_tokens=self.ceiling(request).output,
                temperature=0,
                drop_params=True,
                # A retry inside litellm would not be counted, and could outlast the job's lease.
                max_retries=0,
                **(shape if structured else {}),
                **_least_thinking(options.model),
            )
            choice, usage = response.choices[0], getattr(response, "usage", None)
            text = choice.message.content or ""
        except Exception as error:  # Besides its own errors, litellm lets its providers' through.
            raise self._fault(error, structured) from None
        # Some servers report no usage, and a budget must hold there too.
        tokens = TokenCount(
            getattr(usage, "prompt_tokens", 0) or request.likely.input,
            getattr(usage, "completion_tokens", 0) or len(text) // BYTES_PER_TOKEN["likely"],
        )
        # Some servers return the thoughts apart, some within the text, and some only count them.
        thoughts = getattr(choice.message, "reasoning_content", None)
        counted = getattr(getattr(usage, "completion_tokens_details", None), "reasoning_tokens", 0)
        reasoned = bool(thoughts or counted) or "think>" in text or "{" not in text
        return ChatReply(text, choice.finish_reason, tokens, reasoned)

    def _fault(self, error: Exception, structured: bool) -> Fault:
        litellm, said = self._litellm, str(error)
        if self._options.api_key:
            said = said.replace(self._options.api_key, MASK)
        detail = clip(mask(said.partition("Traceback")[0]), 240)
        if isinstance(error, litellm.Timeout):
            return Fault("time-out", f"no reply within {self._options.timeout:g} s")
        if isinstance(error, litellm.RateLimitError):
            return Fault("rate limit", detail, _retry_after(error))
        kind: Kind = "unreachable"
        status = getattr(error, "status_code", None)
        if isinstance(error, litellm.ContextWindowExceededError):
            kind = "too long"
        elif isinstance(error, litellm.ContentPolicyViolationError):
            kind = "filtered"
        elif status in (401, 402, 403, 404):
            kind = "refused"
        elif structured and _ABOUT_SCHEMAS.search(said):
            kind = "no structured output"
        elif status in (400, 413, 422):
            kind = "bad request"
        return Fault(kind, detail)


def _least_thinking(model: str) -> dict[str, str]:
    """Return the option that turns Ollama's reasoning off. On a local machine it takes minutes."""
    provider, _, name = model.partition("/")
    if provider not in ("ollama", "ollama_chat"):
        return {}
    # This family takes a level, and cannot be switched off.
    return {"reasoning_effort": "low" if name.startswith("gpt-oss") else "none"}


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    seconds = str(headers.get("retry-after", ""))
    return float(seconds) if re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", seconds) else None


def _import_litellm() -> Any:
    # Left alone, importing litellm downloads a price table and reads any `.env` that it finds.
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    try:
        import litellm
    except ImportError:
        raise Fault("setup", "litellm is not installed; install fourfold[llm]") from None
    litellm.suppress_debug_info = True  # Its banner goes to stdout, where MCP is spoken.
    return litellm
