"""The chat back end that runs the user's Codex.

Codex has no one switch for its tools. They come from its features, its MCP servers and its
catalogue of models, so it is asked for all three, and each is overridden. The rest of the user's
configuration stands, since it may name the provider.
"""

import json
import re
from functools import cached_property
from pathlib import Path
from typing import Any

from fourfold.inference.llm.agent_chat import AgentChat, json_objects, token_sum
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import ChatReply, ChatRequest, TokenCount

_ARGUMENTS = (
    *("exec", "--json", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"),
    *("--sandbox", "read-only"),
)
_SETTINGS = (
    'approval_policy="never"',
    'web_search="disabled"',
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "notify=[]",
    'developer_instructions=""',
    "project_doc_max_bytes=0",
    "project_root_markers=[]",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
)
#: A line of `codex features list` for a feature that is on.
_ENABLED = re.compile(r"^(\w+) +(?!removed)\S.* true *$", re.MULTILINE)
#: Features that say how Codex signs in and connects stay as they are.
_KEPT = re.compile(r"auth_storage|proxy|identity")
_WITHOUT_TOOLS: dict[str, object] = {
    "shell_type": "disabled",
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "supports_search_tool": False,
    "experimental_supported_tools": [],
}
_HARMLESS_ITEMS = ("agent_message", "reasoning", "error")


class CodexChat(AgentChat):
    program = "codex"
    sign_in = "codex login"

    def _ask(self, request: ChatRequest, instructions: Path) -> ChatReply:
        (catalogue := instructions.with_name("models.json")).write_text(self._catalogue, "utf-8")
        settings = [
            *_SETTINGS,
            self._servers_off,
            f"model_catalog_json={_toml(catalogue)}",
            f"model_instructions_file={_toml(instructions)}",
        ]
        model = [f"--model={self._model}"] if self._model else []
        overrides = [word for setting in settings for word in ("-c", setting)]
        done = self._run([*_ARGUMENTS, *model, *self._features_off, *overrides, "-"], request.data)
        events = list(json_objects(done.stdout))
        items = [e["item"] for e in events if isinstance(e.get("item"), dict)]
        if used := [item.get("type") for item in items if item.get("type") not in _HARMLESS_ITEMS]:
            raise Fault("refused", f"codex used a tool ({used[0]!s:.40}), so its reply is dropped")
        last = {str(event.get("type")): event for event in events}
        if done.returncode or "turn.completed" not in last:
            raise self._fault(str(last.get("error", {}).get("message") or done.stderr))
        texts = [str(item.get("text")) for item in items if item["type"] == "agent_message"]
        usage = last["turn.completed"].get("usage")
        tokens = TokenCount(token_sum(usage, "input_tokens"), token_sum(usage, "output_tokens"))
        return ChatReply("".join(texts[-1:]), "stop", tokens, reasoned=False)

    @cached_property
    def _features_off(self) -> list[str]:
        enabled = _ENABLED.findall(self._output("features", "list"))
        names = {"hooks", "plugins", "shell_tool", *(n for n in enabled if not _KEPT.search(n))}
        return [f"--disable={name}" for name in sorted(names)]

    @cached_property
    def _servers_off(self) -> str:
        # With plugins on, the list would have their servers, which have no table to override.
        servers = self._objects(None, *self._features_off, "mcp", "list", "--json")
        tables = (f"{_toml(server.get('name'))}={{enabled=false}}" for server in servers)
        return f"mcp_servers={{{','.join(tables)}}}"

    @cached_property
    def _catalogue(self) -> str:
        models = self._objects("models", "debug", "models")
        return json.dumps({"models": [model | _WITHOUT_TOOLS for model in models]})

    def _objects(self, key: str | None, *arguments: str) -> list[dict[str, Any]]:
        """Return the list of objects that a command prints, which may stand under a key."""
        try:
            value = json.loads(self._output(*arguments))
            return [dict(one) for one in (value[key] if key else value)]
        except (ValueError, LookupError, TypeError, RecursionError):
            what = " ".join(arguments[-3:])
            raise Fault("setup", f"cannot read `codex {what}`; update codex") from None

    def _output(self, *arguments: str) -> str:
        if (done := self._run(arguments)).returncode:
            raise self._fault(done.stderr)
        return done.stdout


def _toml(value: object) -> str:
    return json.dumps(str(value), ensure_ascii=False)
