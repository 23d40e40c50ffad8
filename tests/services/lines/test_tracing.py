import random

import pytest

from fourfold_services.git.hunks import hunks_between, line_before
from fourfold_services.lines.history import History
from fourfold_services.lines.tracing import trace

FILLER = "".join(f"setting_{n} = {n}\n" for n in range(12))
BLOCK = (
    "def connect(url):\n    pool = Pool(url, timeout=600)\n    pool.warm_up()\n    return pool\n"
)


def titles(repository, path, text, **options):
    lines = (repository.root / path).read_text().split("\n")
    number = next(n for n, line in enumerate(lines, 1) if text in line)
    history = History(repository.root)
    steps = list(trace(history, repository.git("rev-parse", "HEAD"), path, number, **options))
    history.stop()
    return [step.commit.message.split("\n")[0] for step in steps]


def test_a_line_is_followed_through_reformatting_renames_and_moves(repository):
    repository.commit("Connect", {"a.py": FILLER + BLOCK})
    raised = BLOCK.replace("600", "660")
    repository.commit("Wait longer", {"a.py": FILLER + raised})
    repository.commit("Move up", {"a.py": raised + FILLER})
    repository.rename("a.py", "src/é b.py")
    wrapped = raised.replace("(url, timeout=660)", "(\n        url,\n        timeout=660,\n    )")
    repository.commit("Format", {"src/é b.py": wrapped + FILLER})
    repository.commit("Split", {"src/é b.py": FILLER, "src/pool.py": wrapped})
    assert titles(repository, "src/pool.py", "timeout") == ["Wait longer", "Connect"]


def test_an_ignored_revision_is_passed_even_if_it_changes_words(repository):
    repository.commit("Connect", {"a.py": "x = dict(a=1)\n"})
    tidy = repository.commit("Tidy", {"a.py": "y = {'b': 2}\n"})
    assert titles(repository, "a.py", "y =")[0] == "Tidy"
    repository.write({".git-blame-ignore-revs": f"# Tidying\n{tidy}\n"})
    assert titles(repository, "a.py", "y =") == ["Connect"]


def test_a_copy_leads_to_its_original(repository):
    repository.commit("Connect", {"a.py": BLOCK})
    repository.commit("Add a second service", {"b.py": BLOCK})
    assert titles(repository, "b.py", "timeout") == ["Add a second service"]
    assert titles(repository, "b.py", "timeout", copies=True) == ["Add a second service", "Connect"]


@pytest.mark.slow
def test_across_merges_each_line_has_the_commit_that_blame_gives(repository):
    chance, words = random.Random(7), iter(range(1_000))
    file = repository.root / "a.txt"

    def edit(start, end):
        lines = file.read_text().splitlines(keepends=True)
        at = chance.randrange(int(len(lines) * start), int(len(lines) * end))
        lines[at : at + chance.randrange(2)] = [
            f"w{next(words)}\n" for _ in range(chance.randrange(3))
        ]
        repository.commit("Edit", {"a.txt": "".join(lines)})

    repository.commit("Start", {"a.txt": "".join(f"w{next(words)}\n" for _ in range(40))})
    for turn in range(4):
        repository.git("switch", "-qc", f"side{turn}")
        edit(0, 0.3), edit(0, 0.3)
        repository.git("switch", "-q", "main")
        edit(0.6, 0.95), edit(0.6, 0.95)
        head = repository.merge(f"side{turn}", "Merge")
    history = History(repository.root)
    for number, row in enumerate(repository.git("blame", "-ls", "--root", "a.txt").split("\n"), 1):
        assert next(trace(history, head, "a.txt", number)).commit.sha == row.split()[0]
    history.stop()


def test_hunks_lead_from_each_kept_line_to_where_it_was():
    chance = random.Random(3)
    for _ in range(200):
        old, new = ([chance.choice("abcd") for _ in range(chance.randrange(9))] for _ in range(2))
        hunks = hunks_between(old, new)
        for number, text in enumerate(new, 1):
            found = line_before(hunks, number)
            assert text == (
                old[found - 1] if isinstance(found, int) else found.added[number - found.new]
            )


def test_a_line_that_was_only_moved_is_not_the_origin_of_its_new_neighbour(repository):
    assign, keep = "state.seen_version = item.version\n", "changed = refresh()\n"
    repository.commit("Track", {"a.py": f"{assign}{keep}"})
    repository.commit("Save changes", {"a.py": f"{assign}{keep}if changed:\n    save()\n"})
    both = f"{keep}if changed or state.seen_version != item.version:\n    {assign}    save()\n"
    repository.commit("Compare versions", {"a.py": both})
    assert titles(repository, "a.py", "if changed") == ["Compare versions", "Save changes"]
