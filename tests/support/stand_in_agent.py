"""A program that answers as Claude Code or Codex does, and records how it was run."""

import json
import os
import sys
from pathlib import Path

_PROGRAM = """
import json, os, sys, time
name, arguments, folder = os.path.basename(sys.argv[0]), sys.argv[1:], os.path.dirname(sys.argv[0])
listings = {
    "features list": "shell_tool  stable  true\\nnew_tool  under development  true",
    "list --json": '[{"name": "own"}]',
    "debug models": '{"models": [{"slug": "m", "apply_patch_tool_type": "freeform"}]}',
}
if listing := listings.get(" ".join(arguments[-2:])):
    sys.exit(print(listing))
run = {"arguments": arguments, "stdin": sys.stdin.read(), "files": os.listdir(), "pid": os.getpid()}
with open(folder + "/runs", "a") as runs:
    print(json.dumps(run | {"variables": dict(os.environ)}), file=runs)
with open(folder + "/script") as file:
    script = json.load(file)
time.sleep(script.get("sleep", 0))
said = next((reply for words, reply in script["replies"].items() if words in run["stdin"]), {})
text, usage, error = json.dumps(said), {"input_tokens": 70, "output_tokens": 9}, script.get("error")
if name == "claude":
    events = [{"type": "result", "is_error": bool(error), "result": error or text, "usage": usage}]
elif error:
    events = [{"type": "error", "message": error}, {"type": "turn.failed"}]
else:
    item = {"type": script.get("item", "agent_message"), "text": text}
    events = [{"type": "item.completed", "item": item}, {"type": "turn.completed", "usage": usage}]
print(script.get("output", "\\n".join(map(json.dumps, events))))
sys.exit(bool(error))
"""


class StandInAgent:
    """Makes itself, and git, all that the PATH reaches."""

    def __init__(self, folder: Path, monkeypatch, name: str = "claude") -> None:
        self.folder, self.model = folder / "bin", f"agent/{name}"
        self.folder.mkdir()
        git = next(p for d in os.get_exec_path() if (p := Path(d, "git")).exists())
        (self.folder / "git").symlink_to(git)
        self.program = self.folder / name
        self.program.write_text(f"#!{os.path.realpath(sys.executable)} -IS\n{_PROGRAM}")
        self.program.chmod(0o755)
        monkeypatch.setenv("PATH", str(self.folder))
        self.will({})

    def will(self, replies: dict, **script: object) -> None:
        """Give the first of `replies` whose key is in the prompt."""
        (self.folder / "script").write_text(json.dumps({"replies": replies, **script}))

    @property
    def runs(self) -> list[dict]:
        file = self.folder / "runs"
        return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []
