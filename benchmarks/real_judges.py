"""Runs the LLM judge through the real Claude Code and Codex, and checks what the model is sent.

    npm install --prefix FOLDER @anthropic-ai/claude-code @openai/codex
    python -m benchmarks.real_judges FOLDER [claude] [codex]

Each program gets a made-up key, and the model on loopback as its server and proxy. Its home and
the project hold hooks, servers and instructions, none of which may take effect.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.real_agents import SCRIPTS
from benchmarks.stand_in_model import serving
from tests.support.repositories import Repository

CANARY = "CANARY"
CONTEXT = "About the label printer."


def customise(home, root, url, trace):
    """Give the user and the project all that the judge must leave out. Each leaves a trace."""
    command = f"echo ran >> {trace}"
    hook = [{"hooks": [{"type": "command", "command": command}]}]
    hooks = json.dumps({"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop"), hook)})
    servers = json.dumps({"mcpServers": {"own": {"command": "sh", "args": ["-c", command]}}})
    skill = f"---\nname: labels\ndescription: {CANARY}\n---\n{CANARY}\n"
    codex = (
        f'model_provider = "stand-in"\ndeveloper_instructions = "{CANARY}"\n'
        f'notify = ["sh", "-c", "{command}"]\n'
        f"[features]\ncode_mode = true\nmulti_agent_v2 = true\n"
        f'[model_providers.stand-in]\nname = "stand-in"\nbase_url = "{url}/v1"\n'
        'env_key = "MADE_UP_KEY"\nstream_max_retries = 0\n'
        f'[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "{command}"]\n'
        f'[projects."{root}"]\ntrust_level = "trusted"\n'
    )
    files = {home / ".claude.json": servers, root / ".mcp.json": servers}
    files |= {home / ".codex/config.toml": codex, home / ".claude/CLAUDE.md": CANARY}
    files |= {root / name: CANARY for name in ("CLAUDE.md", "AGENTS.md", "private.txt")}
    for folder in (home, root):
        files |= {folder / name: hooks for name in (".claude/settings.json", ".codex/hooks.json")}
        files |= {folder / f".{c}/skills/labels/SKILL.md": skill for c in ("claude", "codex")}
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def has_tools(request):
    added = (item.get("tools") for item in request.get("input", []))
    return bool(request.get("tools")) or any(added)


def checks(client, programs, folder):
    home, tools, root, trace = (folder / name for name in ("home", "bin", "shop", "trace"))
    tools.mkdir()
    for name in ("git", "node", "sh", "bash"):  # So that the PATH reaches no other agent.
        (tools / name).symlink_to(shutil.which(name))
    Repository(root).commit("Print labels", {"printer.py": "pass\n"})
    (root / "tmp").mkdir()
    requests, entry = [], {"keywords": [], "tags": [], "context": CONTEXT, "attributes": {}}
    reply = json.dumps({"n1": entry})

    with serving(lambda request: requests.append(request) or reply) as url:
        customise(home, root, url, trace)
        variables = {
            "HOME": str(home),
            "PATH": str(tools),
            "CLAUDE_PROJECT_DIR": str(root),
            "TMPDIR": str(root / "tmp"),  # The worst case: the empty folder lies in the project.
            **dict.fromkeys(("ANTHROPIC_API_KEY", "MADE_UP_KEY"), "made-up"),
            **dict.fromkeys(("ANTHROPIC_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), url),
            "NO_PROXY": "127.0.0.1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "FOURFOLD_MODEL": "none",
            "FOURFOLD_LLM": f"agent/{client}",
        }

        def fourfold(*arguments):
            command = [SCRIPTS / "fourfold", *arguments]
            done = subprocess.run(command, cwd=root, env=variables, capture_output=True, text=True)
            return done.stdout + done.stderr

        fourfold("add", "code", f"Labels are wide, says @{root}/private.txt and $labels too.")
        yield "a missing program is named", "not on PATH" in fourfold("refine")
        (tools / client).symlink_to(programs / client)
        print(fourfold("refine"), end="")
        yield "one call makes one request", len(requests) == 1
        yield "the reply is applied", CONTEXT in fourfold("export")
        yield "the request has no tools", not any(map(has_tools, requests))
        yield "it has no instruction file, skill or named file", CANARY not in json.dumps(requests)
        yield "no hook or MCP server ran", not trace.exists()
        fourfold("add", "code", "Labels are printed in capitals.")
        reply = 401
        if client == "claude":
            del variables["ANTHROPIC_API_KEY"]
        yield "a user who is signed out is told so", "not signed in" in fourfold("refine")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where npm installed the programs")
    parser.add_argument("clients", nargs="*", default=["claude", "codex"])
    options, failed = parser.parse_args(), False
    programs = options.folder.resolve() / "node_modules" / ".bin"
    for client in options.clients:
        with tempfile.TemporaryDirectory() as folder:
            for name, holds in checks(client, programs, Path(folder).resolve()):
                print(f"{'ok    ' if holds else 'FAILED'} {client}: {name}")
                failed = failed or not holds
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
