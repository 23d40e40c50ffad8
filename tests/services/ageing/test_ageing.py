import pytest

from fourfold_services.ageing import mark_outdated
from fourfold_services.runtime.project import ProjectContext
from tests.support.command import run, run_json

BODY = "".join(f"rate_{n} = {n}\n" for n in range(20))
FILES = {"src/pay.py": f"def round_cents(): ...\n{BODY}", "CHANGES.md": "Added round_cents.\n"}


def marks():
    project = ProjectContext.find()
    with project.open() as memory:
        mark_outdated(memory, project)
        return {n.title: [c.partition(": ")[2] for c in n.caveats] for n in memory.notes()}


@pytest.mark.parametrize(
    ("said", "change", "mark"),
    [
        ("pay.py is slow.", {"src/pay.py": None}, "pay.py is gone"),
        ("src/pay.py is slow.", {"src/pay.py": "x = 1\n"}, "src/pay.py was rewritten"),
        (
            "src/pay.py is slow.",
            {"src/pay.py": None, "src/money.py": FILES["src/pay.py"]},
            "src/pay.py was renamed to src/money.py",
        ),
        ("round_cents rounds up.", {"src/pay.py": BODY}, "round_cents is no longer in the code"),
        ("pay.py has round_cents.", {"src/pay.py": FILES["src/pay.py"].replace(" = ", "=")}, None),
        ("Never call round_cents.", {"src/pay.py": BODY}, None),
        ("The vendor's max_batch is in their.yaml.", {"src/pay.py": None}, None),
    ],
)
def test_a_note_is_marked_when_its_code_goes(repository, said, change, mark):
    repository.commit("Begin", FILES)
    run("capture", said)
    repository.commit("Change", change)
    assert marks() == {said: [mark] * bool(mark)}


def test_a_marked_note_sinks_and_a_true_one_stays_in_the_pack(repository, monkeypatch):
    repository.commit("Begin", FILES)
    true, outdated = "Rates are whole numbers.", "Rates pass through round_cents as numbers."
    run("capture", true, outdated, "--path", "src/pay.py")
    repository.commit("Drop rounding", {"src/pay.py": BODY})
    assert marks()[outdated]
    assert [n["title"] for n in run_json("search", "rates numbers")["notes"]] == [
        true,
        outdated,
    ]
    monkeypatch.setenv("FOURFOLD_NOW", "2099-01-01")
    pack = run("context", "--path", "src/pay.py")
    assert true in pack and outdated not in pack
    repository.commit("Round again", FILES)
    assert marks()[outdated] == []
    assert outdated in run("context", "--path", "src/pay.py")
