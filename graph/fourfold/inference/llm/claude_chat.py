"""The chat back end that runs the user's Claude Code."""

from pathlib import Path

from fourfold.inference.llm.agent_chat import AgentChat, json_objects, token_sum
from fourfold.inference.llm.interface import ChatReply, ChatRequest, TokenCount

#: Not `--bare`, which also refuses a subscription's sign-in. The user's own settings are read,
#: since they may name the provider, but safe mode loads none of their hooks or instructions.
_ARGUMENTS = (
    *("--print", "--output-format", "json", "--no-session-persistence"),
    *("--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--tools", ""),
    *("--setting-sources", "user", "--settings", '{"disableAllHooks": true}'),
)
_INPUT = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_FINISHES = {"max_tokens": "length", "refusal": "content_filter"}


class ClaudeChat(AgentChat):
    program = "claude"
    sign_in = "claude auth login"

    def _ask(self, request: ChatRequest, instructions: Path) -> ChatReply:
        model = [f"--model={self._model}"] if self._model else []
        limits = {
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(self.ceiling(request).output),
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }
        arguments = [*_ARGUMENTS, *model, "--system-prompt-file", str(instructions)]
        done = self._run(arguments, request.data, limits)
        result = next((o for o in json_objects(done.stdout) if o.get("type") == "result"), {})
        text, usage = str(result.get("result") or ""), result.get("usage")
        finish = _FINISHES.get(str(result.get("stop_reason")), "stop")
        if finish == "stop" and (done.returncode or result.get("is_error") or not result):
            raise self._fault(f"{result.get('api_error_status') or ''} {text or done.stderr}")
        tokens = TokenCount(token_sum(usage, *_INPUT), token_sum(usage, "output_tokens"))
        return ChatReply(text, finish, tokens, reasoned=False)
