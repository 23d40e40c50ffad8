"""Reads the JSON that each client sends to a hook, and writes the JSON that it expects back."""

import os

from fourfold_services.config.hook_json import parse_object

Json = dict[str, object]

CLIENTS = ("claude", "codex", "cursor", "vscode")
#: What happens, by the event's name in lower case. A tool's event depends on the tool too.
_ACTIONS = {
    "sessionstart": "start",
    "subagentstart": "subagent",
    "userpromptsubmit": "prompt",
    "beforesubmitprompt": "prompt",
    "afteragentresponse": "reply",
    "stop": "stop",
    "precompact": "compact",
    "sessionend": "end",
}
_EDITING_TOOLS = (
    *("Edit", "MultiEdit", "Write", "NotebookEdit"),  # Claude Code
    "apply_patch",  # Codex and VS Code
    *("StrReplace", "ApplyPatch", "Delete"),  # Cursor
    *("replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
    *("create_file", "edit_notebook_file", "editFiles", "createFile"),  # VS Code
)
_READING_TOOLS = ("Read", "read_file", "readFile")
_SHELL_TOOLS = ("Bash", "Shell", "run_in_terminal", "runTerminalCommand")
READING_PROGRAMS = ("cat", "sed", "head", "tail", "nl", "bat", "less")
PATCH_OPENING = "*** Begin Patch"
_PATH_FIELDS = ("file_path", "filePath", "notebook_path", "path")
#: The actions at which a client does not pass a hook's text on to the model.
_WITHOUT_CONTEXT = {"cursor": ("prompt", "edit", "commit", "subagent"), "vscode": ("prompt",)}


class HookEvent:
    """One call of the hook, in the same terms for every client."""

    def __init__(self, fields: Json, installed_for: str) -> None:
        self.fields = fields
        self.name = self.text("hook_event_name", "hookEventName")
        self.client = self._client(installed_for)
        self.session = self.text("conversation_id", "session_id", "sessionId")
        self.agent = self.text("agent_id")
        roots = fields.get("workspace_roots")
        self.cwd = self.text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")
        self.tool = self.text("tool_name")
        given = fields.get("tool_input")
        if isinstance(given, str):
            given = parse_object(given) or {"input": given}
        self.input: Json = given if isinstance(given, dict) else {}
        self.action = _ACTIONS.get(self.name.lower()) or self._tool_action()
        """Empty if the hook has nothing to do."""

    def text(self, *names: str) -> str:
        return first_text(self.fields, *names)

    @property
    def file(self) -> str | None:
        """The first file that the tool's input names, as an absolute path."""
        listed = self.input.get("files") or self.input.get("replacements")
        first = listed[0] if isinstance(listed, list) and listed else self.input
        path = first if isinstance(first, str) else path_in(first)
        return os.path.abspath(os.path.join(self.cwd, path)) if path else None

    @property
    def takes_context(self) -> bool:
        return self.action not in _WITHOUT_CONTEXT.get(self.client, ())

    @property
    def may_continue(self) -> bool:
        """Whether an agent that is finishing may be sent back to work."""
        again = self.fields.get("stop_hook_active") or self.fields.get("loop_count")
        return not again and self.text("status") in ("", "completed")

    def context(self, text: str) -> Json:
        """Return the reply that adds a text to the conversation."""
        if self.client == "cursor":
            return {"additional_context": text}
        return self._specific(additionalContext=text)

    def objection(self, text: str) -> Json:
        """Return the reply that refuses a tool call, or keeps the agent from finishing."""
        if self.action != "stop":
            if self.client == "cursor":
                return {"permission": "deny", "agent_message": text, "user_message": text}
            return self._specific(permissionDecision="deny", permissionDecisionReason=text)
        if self.client == "cursor":
            return {"followup_message": text}
        block: Json = {"decision": "block", "reason": text}
        return block | self._specific(**block) if self.client == "vscode" else block

    def _specific(self, **fields: object) -> Json:
        return {"hookSpecificOutput": {"hookEventName": self.name, **fields}}

    def _client(self, installed_for: str) -> str:
        """Cursor and VS Code also run the hooks that are installed for Claude Code."""
        if "cursor_version" in self.fields or self.name[:1].islower():
            return "cursor"
        if installed_for in CLIENTS:
            return installed_for
        if "hookEventName" in self.fields or "timestamp" in self.fields:
            return "vscode"
        return "codex" if "turn_id" in self.fields else "claude"

    def _tool_action(self) -> str:
        command = first_text(self.input, "command") if self.tool in _SHELL_TOOLS else ""
        words = command.split()
        if self.name.lower() == "pretooluse":
            if self.tool in _EDITING_TOOLS or PATCH_OPENING in command:
                return "edit"
            return "commit" if "git" in words and "commit" in words else ""
        reads = self.tool in _READING_TOOLS or any(word in READING_PROGRAMS for word in words)
        return "read" if self.name.lower() == "posttooluse" and reads else ""


def first_text(fields: object, *names: str) -> str:
    """Return the first of these fields that holds a text, or ""."""
    values = map(fields.get, names) if isinstance(fields, dict) else ()
    return next((value for value in values if isinstance(value, str) and value), "")


def path_in(fields: object) -> str:
    return first_text(fields, *_PATH_FIELDS)
