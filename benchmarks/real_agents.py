"""Runs the real Claude Code and Codex against a scripted model, and checks what the model is told.

    npm install --prefix FOLDER @anthropic-ai/claude-code @openai/codex
    python -m benchmarks.real_agents FOLDER [claude] [plugin] [codex]

Each program gets an empty home, a made-up key, and the model on loopback as its server and proxy.
"""

import argparse
import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from benchmarks.stand_in_model import serving
from tests.services.hooks.claude import stop
from tests.support.repositories import Repository

SCRIPTS = Path(sysconfig.get_path("scripts"))
PLUGIN = Path(__file__).parents[1] / "plugin"

WORKAROUND = "    time.sleep(0.2)\n"
PRINTER = (
    "import time\n\n\ndef print_label(port, label):\n"
    f"    port.open()\n{WORKAROUND}    port.write(label)\n"
)
REASON = "drops the first bytes"
PIN, PIN_REASON = "barcodes<4", "prints blank labels"
NOTE = "Labels are 62 mm wide."
RULE = "From now on, write every label in capitals."
RECORDED = "Every label is written in capitals."
TASK = f"Make printing faster. {RULE}"
SUBTASK = "Count the printers."
CAPTURE = {"text": RULE, "notes": [{"content": RECORDED, "kind": "convention"}]}
LIFT_PIN = "sed -i 's/<4//' requirements.txt"


def claude_steps(root, server):
    file = str(root / "printer.py")
    edit = "Edit", {"file_path": file, "old_string": WORKAROUND, "new_string": ""}
    subagent = {"description": "Count", "prompt": SUBTASK, "run_in_background": False}
    return [
        *(("Read", {"file_path": file}), edit, edit, ("Bash", {"command": LIFT_PIN})),
        ("Agent", subagent | {"subagent_type": "general-purpose"}),
        *("Done.", (f"mcp__{server}__cross_domain_capture", CAPTURE), "Recorded."),
    ]


def codex_steps():
    patch = f"*** Begin Patch\n*** Update File: printer.py\n@@\n-{WORKAROUND}*** End Patch\n"
    read, lift = (
        ("exec_command", {"cmd": c, "login": False}) for c in ("cat printer.py", LIFT_PIN)
    )
    return [
        *(read, ("apply_patch", patch), ("apply_patch", patch), lift),
        *("Done.", ("mcp__fourfold.cross_domain_capture", CAPTURE), "Recorded."),
    ]


def make_repository(root, client, variables):
    repository = Repository(root)
    first = {"printer.py": PRINTER.replace(WORKAROUND, ""), "requirements.txt": "barcodes\n"}
    repository.commit("Print labels", first)
    why = f"The printer {REASON} if they arrive too soon, so wait to avoid truncated labels."
    repository.commit(f"Fix truncated labels\n\n{why}", {"printer.py": PRINTER})
    why = f"Version 4 {PIN_REASON}, because it breaks our font."
    repository.commit(f"Pin barcodes below 4\n\n{why}", {"requirements.txt": f"{PIN}\n"})
    commands = [["ingest"], ["capture", NOTE, "--kind", "correction", "--path", "printer.py"]]
    for arguments in commands + [["init", client, "--hooks"]] * (client != "plugin"):
        command = [SCRIPTS / "fourfold", *arguments]
        subprocess.run(command, cwd=root, env=variables, check=True, capture_output=True)


def command_line(client, programs, url, prompt):
    if client == "codex":
        provider = f'{{name="stand-in", base_url="{url}/v1", env_key="MADE_UP_KEY"}}'
        settings = [
            'model_provider="stand-in"',
            f"model_providers.stand-in={provider}",
            'mcp_servers.fourfold.default_tools_approval_mode="approve"',
        ]
        # The flag stands in for the user's `/hooks`: these are the hooks that `init` just wrote.
        flags = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"]
        flags += [word for setting in settings for word in ("-c", setting)]
        return [programs / "codex", "exec", *flags, "-m", "gpt-5.5", prompt]
    tools = "Read,Edit,Bash,Agent,mcp__fourfold,mcp__plugin_fourfold_fourfold"
    plugin = ["--plugin-dir", PLUGIN] * (client == "plugin")
    return [programs / "claude", "-p", prompt, "--allowedTools", tools, *plugin]


def converse(client, programs, root, variables, prompt, steps):
    """Return each request of the main agent with the printer's source then, and any others."""
    seen, others, steps = [], [], iter(steps)

    def next_step(request):
        text = json.dumps(request, ensure_ascii=False)
        if prompt not in text or not request.get("tools"):
            others.append(text)
            return "Two."
        seen.append((text, (root / "printer.py").read_text()))
        return next(steps, "Nothing more.")

    with serving(next_step) as url:
        network = {"ANTHROPIC_BASE_URL": url, "NO_PROXY": "127.0.0.1"}
        network |= dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), url)
        done = subprocess.run(
            command_line(client, programs, url, prompt),
            cwd=root,
            env=variables | network,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=240,
        )
    if done.returncode or not seen:
        raise SystemExit(f"{client} failed:\n{done.stdout}{done.stderr}")
    return seen, others


def checks(client, programs, root, variables):
    server = "plugin_fourfold_fourfold" if client == "plugin" else "fourfold"
    steps = codex_steps() if client == "codex" else claude_steps(root, server)
    seen, others = converse(client, programs, root, variables, TASK, steps)
    (start, _), (read, _), (refused, unchanged), (_, changed) = seen[:4]
    finishing, asked = seen[steps.index("Done.")][0], seen[-1][0]
    yield "the start pack is in the first request", NOTE in start
    yield "reading a file brings its note", "on printer.py" in read
    held = REASON not in read and REASON in refused and unchanged == PRINTER
    yield "the request holds the reason before the file changes", held
    yield "the same edit then goes through", WORKAROUND not in changed
    caught = PIN_REASON not in finishing and PIN_REASON in asked
    yield "a shell edit is caught at the finish", caught
    once = "may be worth keeping" in asked and len(seen) == len(steps)
    yield "the agent is asked once to record", once
    if client != "codex":
        yield "a subagent gets the start pack", any(SUBTASK in o and NOTE in o for o in others)
    ((tomorrow, _), *_), _ = converse(client, programs, root, variables, "Good morning.", [])
    replaced = RECORDED in tomorrow and RULE not in tomorrow
    yield "its note replaces the sentence at the next start", replaced


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where npm installed the programs")
    parser.add_argument("clients", nargs="*", default=["claude", "plugin", "codex"])
    options, failed = parser.parse_args(), False
    programs = options.folder.resolve() / "node_modules" / ".bin"
    for client in options.clients:
        with tempfile.TemporaryDirectory() as folder:
            home, tools, root = (Path(folder).resolve() / name for name in ("home", "bin", "shop"))
            home.mkdir(), tools.mkdir()
            # The PATH holds only these, so that it reaches no other agent.
            for name in ("git", "node", "sh", "bash", "cat", "sed", "fourfold", "fourfold-hook"):
                (tools / name).symlink_to(shutil.which(name, path=SCRIPTS) or shutil.which(name))
            (home / ".codex").mkdir()
            trusted = f'[projects.{json.dumps(str(root))}]\ntrust_level = "trusted"\n'
            (home / ".codex/config.toml").write_text(trusted)
            variables = {
                "HOME": str(home),
                "PATH": str(tools),
                "SHELL": str(tools / "bash"),
                **dict.fromkeys(("ANTHROPIC_API_KEY", "MADE_UP_KEY"), "made-up"),
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                "FOURFOLD_MODEL": "none",
                **{n: os.environ[n] for n in ("FOURFOLD_HOOK_TIMEOUT",) if n in os.environ},
            }
            make_repository(root, client, variables)
            try:
                for name, holds in checks(client, programs, root, variables):
                    print(f"{'ok    ' if holds else 'FAILED'} {client}: {name}")
                    failed = failed or not holds
            finally:
                stop(root)
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
