"""The names in a commit's diff lead a question to the commit's reason."""

import json

import pytest

from fourfold_services.git.patches import ChangedLine, changed_lines
from fourfold_services.ingest import ingest
from fourfold_services.sources.git.changed_names import changed_names
from tests.services.ingest.exports import commits

EXPLAINED = "Send sooner\n\nSmall packets waited for an acknowledgement, which doubled the latency."


def test_a_name_that_only_the_diff_has_finds_the_commit(memory, shop):
    sha = shop.commit(EXPLAINED, {"net.go": "package net\nfunc dial() { conn.SetNoDelay(true) }\n"})
    ingest(memory, [shop.root])
    best = memory.traverse("Why do we call SetNoDelay?").notes[0]
    assert (best.ref, best.passage) == (sha, EXPLAINED.partition("\n\n")[2])


def test_a_store_from_before_gains_the_names_at_its_next_ingest(memory, shop, monkeypatch):
    sha = shop.commit(EXPLAINED, {"net.yaml": "tcpNoDelay: true\n"})
    with monkeypatch.context() as patch:
        patch.setattr("fourfold_services.ingest.commits._EDITION", 0)
        patch.setattr("fourfold_services.ingest.commits.explains", lambda commit: False)
        ingest(memory, [shop.root])
    assert "names" not in commits(memory)[sha]["attributes"]
    assert ingest(memory, [shop.root]).changed == 1
    assert commits(memory)[sha]["attributes"]["names"] == "tcpNoDelay"


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", 'login(user, "correct_horse")'),
        ("a.py", "login(user)  # it is correct_horse"),
        ("a.js", "login(`correct_horse"),
        ("a.yaml", "anything: correct_horse"),
        ("a.json", '"anything": "correct_horse",'),
        ("a.sh", "mysql -u root correct_horse"),
        ("a.sh", "export ANYTHING=correct_horse"),
        ("Dockerfile", "ENV ANYTHING=correct_horse"),
        (".pgpass", "db:5432:shop:correct_horse"),
        ("notes.txt", "correct_horse"),
    ],
)
def test_no_value_is_taken_from_a_diff(path, line):
    assert "horse" not in json.dumps(changed_names([ChangedLine(path, "-", line)]))


def test_a_commit_whose_file_is_missing_costs_no_other_its_lines(shop):
    shas = [shop.commit(EXPLAINED, {f"{n}.py": f"step_{n}()\n"}) for n in "abc"]
    blob = shop.git("rev-parse", "HEAD:b.py").strip()
    (shop.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    found = changed_lines(shop.root, shas, 10)
    assert [changed_names(found[sha]) for sha in shas] == [["step_a"], [], ["step_c"]]
