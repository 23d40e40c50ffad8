import difflib
import random

import pytest

from fourfold_services.hooks.patches import file_patches
from fourfold_services.hooks.tool_calls import files_read, planned_edits

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@ one\n-two\n+2\n*** End Patch"


@pytest.mark.parametrize(
    ("tool", "given", "after"),
    [
        ("Edit", {"file_path": "a.py", "old_string": "two", "new_string": "2"}, "one\n2\ntwo\n"),
        (
            "Edit",
            {"file_path": "a.py", "old_string": "two", "new_string": "", "replace_all": True},
            "one\n\n\n",
        ),
        ("Edit", {"file_path": "a.py", "old_string": "three", "new_string": "3"}, None),
        ("Write", {"file_path": "a.py", "content": "new\r\n"}, "new\n"),
        ("Delete", {"path": "a.py"}, ""),
        (
            "MultiEdit",
            {"file_path": "a.py", "edits": [{"old_string": "two", "new_string": n} for n in "23"]},
            "one\n2\n3\n",
        ),
        (
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a.py", "oldString": "one", "newString": "1"}]},
            "1\ntwo\ntwo\n",
        ),
        ("editFiles", {"files": ["a.py", "../outside.py", 3, "\0"]}, None),
        ("apply_patch", {"command": PATCH}, "one\n2\ntwo\n"),
        ("Bash", {"command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}, "one\n2\ntwo\n"),
    ],
)
def test_each_tools_input_gives_the_files_new_text(folder, tool, given, after):
    (folder / "a.py").write_bytes(b"one\r\ntwo\r\ntwo\r\n")
    (edit,) = planned_edits(tool, given, str(folder), folder)
    assert (edit.path, edit.before, edit.after) == ("a.py", "one\ntwo\ntwo\n", after)


def test_a_patch_made_from_any_change_applies_as_that_change():
    draw = random.Random(3)
    for _ in range(200):
        before = [f"{' ' * draw.randrange(3)}line {n}" for n in range(draw.randrange(1, 30))]
        after = [new for old in before for new in draw.choice([[old]] * 4 + [[], [old, "- x"]])]
        rows = list(difflib.unified_diff(before, after, lineterm=""))[2:]
        body = "\n".join("@@" if row.startswith("@@") else row for row in rows)
        (patch,) = file_patches(f"*** Begin Patch\n*** Update File: a\n{body}\n*** End Patch")
        assert not rows or patch.apply("\n".join(before)).splitlines() == after


@pytest.mark.parametrize(
    ("command", "read"),
    [
        ("sed -n '1,80p' a.py && rg two b.py", ["a.py"]),
        ("nl -ba a.py | head; cat b.py gone.py", ["a.py", "b.py"]),
        ("cat > a.py", []),
        ("cat 'a.py", []),
    ],
)
def test_a_shell_command_reads_the_files_that_it_prints(folder, command, read):
    for name in ("a.py", "b.py"):
        (folder / name).touch()
    assert files_read({"command": command}, str(folder), folder) == read
