"""How often, and how much, the hooks speak while an agent makes a repository's real commits.

    python -m benchmarks.replayed_edits CHECKOUT LATER [--show]

CHECKOUT is an ingested throw-away checkout, and LATER a later commit. Each commit on the way there
is one conversation: its subject is the prompt, each file is read, and each hunk is one edit. The
store does not learn these commits. The checkout is put back afterwards.
"""

import argparse
import difflib
import json
import statistics
import subprocess
import uuid
from collections import defaultdict
from pathlib import Path

import pytest

from tests.services.hooks.in_process import Agent, in_this_process

#: A larger commit is a reformatting or a vendored tree, and would outweigh all the others.
MOST_FILES, MOST_HUNKS = 20, 15


def git(root, *arguments):
    done = subprocess.run(["git", "-C", root, *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace").replace("\r\n", "\n")


def steps(before, after):
    """Yield the file's text after each hunk."""
    old, new = before.splitlines(True), after.splitlines(True)
    groups = list(difflib.SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes())
    for group in groups if len(groups) <= MOST_HUNKS else groups[-1:]:
        yield "".join(new[: group[-1][4]] + old[group[-1][2] :])


def replay(root, commit):
    """Yield each hook's name and its reply, for one commit."""
    git(root, "reset", "-q", "--hard", f"{commit}^")
    git(root, "clean", "-fdq")
    paths = git(root, "diff", "-z", "--name-only", "--diff-filter=AM", "HEAD", commit)
    if len(paths := paths.split("\0")[:-1]) > MOST_FILES:
        return
    agent = Agent(root, uuid.uuid4().hex)
    agent.start()
    merged = git(root, "rev-parse", "--verify", "-q", f"{commit}^2").strip() or commit
    subject = git(root, "log", "-1", "--format=%s", merged).strip()
    yield "prompt", subject, agent.hook("UserPromptSubmit", prompt=subject)
    for path in paths:
        file, after = root / path, git(root, "show", f"{commit}:{path}")
        if "\0" in after or file.is_dir():
            continue
        given, before = {"file_path": str(file)}, git(root, "show", f"HEAD:{path}")
        if file.exists():
            yield "read", path, agent.hook("PostToolUse", tool_name="Read", tool_input=given)
        file.parent.mkdir(parents=True, exist_ok=True)
        for text in steps(before, after):
            edit = given | {"content": text}
            yield "edit", path, agent.hook("PreToolUse", tool_name="Write", tool_input=edit)
            file.write_text(text)
    yield "finish", subject, agent.stop()


def words(reply):
    specific = reply.get("hookSpecificOutput", reply)
    names = ("additionalContext", "permissionDecisionReason", "reason")
    return next(specific[name] for name in names if name in specific)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("later")
    parser.add_argument("--show", action="store_true", help="print all that the hooks say")
    options, sizes = parser.parse_args(), defaultdict(list)
    root = options.checkout.resolve()
    start = git(root, "rev-parse", "HEAD").strip()
    commits = git(root, "rev-list", "--first-parent", "--reverse", f"HEAD..{options.later}").split()
    with pytest.MonkeyPatch.context() as patch, in_this_process(root, patch):
        try:
            for name, about, reply in (one for commit in commits for one in replay(root, commit)):
                sizes[name].append(len(words(reply)) if reply else 0)
                if reply and options.show:
                    print(name, json.dumps(about), words(reply), sep="\n", end="\n\n")
        finally:
            git(root, "reset", "-q", "--hard", start)
            git(root, "clean", "-fdq")
    for name, each in sizes.items():
        spoken = [size for size in each if size]
        median = f"; the others, a median of {statistics.median(spoken):.0f}" if spoken else ""
        silent = len(each) - len(spoken)
        print(f"{name:8}silent {silent / len(each):.2f} ({silent} of {len(each)}){median}")


if __name__ == "__main__":
    main()
