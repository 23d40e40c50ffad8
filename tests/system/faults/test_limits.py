"""Input that is far over a limit is refused by a process that has little memory and time."""

import io
import json
import subprocess
import sys
import zipfile

import pytest

from fourfold.transfer.lines import MAX_FILE
from tests.support.command import CHECKOUT

pytest.importorskip("resource")

#: Runs each command with 300 MB more than it needs for nothing, and says how it ended.
CAPPED = """
import json, resource, sys, time
from tests.support.command import attempt
attempt("add", "code", "Tabs."), attempt("ingest", "empty")
pages = int(open("/proc/self/statm").read().split()[0])
resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + 300 * 2**20,) * 2)
for command in json.load(sys.stdin):
    began = time.process_time()
    done = attempt(*command)
    print(json.dumps([done.stdout + done.stderr, time.process_time() - began]))
"""


def sparse(file, size):
    with file.open("wb") as stream:
        stream.truncate(size)
    return file.name


def bombs(folder):
    """Small files that would unfold into gigabytes."""
    levels = "".join(f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]\n" for n in range(1, 12))
    laughs = f"l0: &l0 [ha]\n{levels}"
    merges = "".join(
        f"m{n}: &m{n} {{<<: [{', '.join([f'*m{n - 1}'] * 9)}]}}\n" for n in range(1, 12)
    )
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 9}">' for n in range(1, 12))
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        for _ in range(201):
            member.write(bytes(10**6))
    files = {
        "compose.yml": f"{laughs}services:\n  web:\n    image: *l11\n    deploy: *l11\n",
        "docker-compose.yml": f"m0: &m0 {{a: b}}\n{merges}services:\n  web: {{image: a}}\n",
        "0001-queue.md": f"---\n{laughs}status: *l11\n---\n# Queue\n\n## Decision\n\nYes.\n",
        "junit.xml": f'<!DOCTYPE t [<!ENTITY e0 "ha">{entities}]><testsuite name="&e11;"/>',
        "issues.json": '{"key": "A-1", "fields": ' + "[" * 100_000,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "needs.xlsx").write_bytes(packed.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_each_limit_refuses_quickly_under_a_memory_cap(folder, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(CHECKOUT))
    (folder / "empty").mkdir()
    bombs(folder)
    deep = '{"domain": "code", "content": "x", "attributes": %s}'
    (folder / "deep.jsonl").write_text(deep % ('{"a":' * 40 + "1" + "}" * 40))
    (folder / "abyss.jsonl").write_text(deep % ("[" * 1_000_000))
    cases = [
        (["add", "code", "x" * 1_000_001], "1000000"),
        (["import", sparse(folder / "huge.jsonl", MAX_FILE + 1)], "8,000,000,000 bytes"),
        (["import", sparse(folder / "line.jsonl", 10**9)], "line 1: longer than"),
        (["import", "deep.jsonl"], "32"),
        (["import", "abyss.jsonl"], "too deep"),
        (["search", "word " * 100_000], "10,000"),
        (["why", "tabs", "--depth", "7"], "6"),
        (["ingest", sparse(folder / "huge.md", 10**9)], "1 MB"),
        (["ingest", sparse(folder / "huge.csv", 10**9)], "50 MB"),
        (["ingest", "compose.yml"], "aliases"),
        (["ingest", "docker-compose.yml"], "aliases"),
        (["ingest", "0001-queue.md"], ""),
        (["ingest", "junit.xml"], "entities"),
        (["ingest", "issues.json"], "too deep"),
        (["ingest", "needs.xlsx"], "unpack"),
    ]
    done = subprocess.run(
        [sys.executable, "-u", "-c", CAPPED],
        input=json.dumps([command for command, _ in cases]),
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    wrong = [
        (command[1][:20], said[:300], seconds)
        for (command, cause), (said, seconds) in zip(
            cases, map(json.loads, done.stdout.splitlines()), strict=True
        )
        if cause not in " ".join(said.split()) or "Error" in said or seconds > 3
    ]
    assert wrong == []
