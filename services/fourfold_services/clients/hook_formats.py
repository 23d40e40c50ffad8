"""Where each client keeps its hooks, and which of its events Fourfold needs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

#: A client's timeout is a last resort: the hook gives up sooner by itself.
_TIMEOUT_SECONDS = 10


@dataclass(frozen=True)
class HookFormat:
    name: str
    file: str
    events: Mapping[str, str]
    """Each event, with the tools that it is for if it is not for all."""
    grouped: bool
    """Whether an event lists groups of hooks, each with a matcher, or the hooks themselves."""
    arguments: tuple[str, ...] = ()
    keys: Mapping[str, object] = field(default_factory=dict)
    """The file's other keys."""
    timeouts: Mapping[str, int] = field(default_factory=dict)
    next_step: str = ""

    def entry(self, event: str, command: str) -> dict[str, Any]:
        """Return what the file lists under an event."""
        timeout = self.timeouts.get(event, _TIMEOUT_SECONDS)
        hook = {"type": "command", "command": command, "timeout": timeout}
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        return {**matcher, "hooks": [hook]} if self.grouped else hook | matcher

    def hooks_in(self, entry: object) -> list[Any]:
        hooks = entry.get("hooks") if self.grouped and isinstance(entry, dict) else [entry]
        return hooks if isinstance(hooks, list) else []


_CONVERSATION = dict.fromkeys(("SessionStart", "SubagentStart", "UserPromptSubmit", "Stop"), "")

HOOK_FORMATS = {
    "claude": HookFormat(
        "Claude Code",
        ".claude/settings.json",
        _CONVERSATION
        | {"PreToolUse": "Edit|MultiEdit|Write|NotebookEdit|Bash", "PostToolUse": "Read"}
        | {"PreCompact": "", "SessionEnd": ""},
        grouped=True,
    ),
    # Codex reads files through its shell.
    "codex": HookFormat(
        "Codex",
        ".codex/hooks.json",
        _CONVERSATION | {"PreToolUse": "apply_patch|Bash", "PostToolUse": "Bash", "SessionEnd": ""},
        grouped=True,
        arguments=("codex",),
        timeouts={"SessionEnd": 3},  # The most that it allows.
        next_step="trust the hooks with /hooks in Codex",
    ),
    "cursor": HookFormat(
        "Cursor",
        ".cursor/hooks.json",
        dict.fromkeys(("sessionStart", "beforeSubmitPrompt", "afterAgentResponse", "stop"), "")
        | {"preToolUse": "Write|StrReplace|ApplyPatch|Delete|Shell", "postToolUse": "Read"}
        | {"sessionEnd": ""},
        grouped=False,
        arguments=("cursor",),
        keys={"version": 1},
    ),
    # VS Code ignores matchers, so the hook itself passes over the other tools.
    "vscode": HookFormat(
        "VS Code",
        ".github/hooks/fourfold.json",
        _CONVERSATION | {"PreToolUse": "", "PostToolUse": ""},
        grouped=False,
        arguments=("vscode",),
    ),
}
