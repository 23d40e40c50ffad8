import pytest

from fourfold import InputError, NotFoundError
from tests.library.notes import (
    CHANGE,
    CHOICE,
    NEED,
    SUCCESSOR,
    add,
    between,
    commit,
    decision,
    deploy,
    edited,
    fact,
    get,
    ids,
    module,
    sha,
    story,
)


def cited(memory, name):
    links = get(memory, name).links
    id = get(memory, name).id
    return {k.other(id) for k in links if (k.origin, k.state) == ("reference", "accepted")}


def test_nothing_crosses_between_projects(on_each_store):
    ours, theirs = on_each_store(), on_each_store("' OR 1=1 //`}) *")
    outage = story(ours).outage
    ours.set_bookmarks({"place": "7"})
    add(theirs, edited(CHOICE, content="Index cards."), SUCCESSOR)
    assert get(ours, "ADR-1").current
    assert get(ours, "ADR-1").history == ()
    assert get(theirs, "ADR-1").caveats == ()
    assert theirs.search("kiosks borrowers").notes == ()
    assert len(theirs.traverse(start="ADR-1").notes) == 2
    assert (theirs.findings(None), theirs.bookmarks()) == ([], {})
    assert theirs.status().notes["infrastructure"] == {}
    with pytest.raises(NotFoundError):
        theirs.get([outage])


@pytest.mark.parametrize(
    ("target", "words"),
    [
        (decision("Tin boxes", "ADR-4"), "Follow ADR-4"),
        (fact("Tin boxes", "#12"), "Closes #12"),
        (module("Tin boxes", path="src/holds.py"), "See src/holds.py"),
    ],
    ids=["adr", "number", "path"],
)
def test_a_name_resolves_within_its_repository(memory, target, words):
    ours = add(memory, edited(target, repo="kiosk"), edited(target, repo="desk"))
    assert cited(memory, add(memory, commit(words, sha("c"), repo="desk"))) == {ours}
    assert cited(memory, add(memory, commit(words, sha("d"), repo="van"))) == set()


def test_a_ticket_resolves_across_repositories(memory):
    need = add(memory, edited(NEED, repo="desk"))
    assert cited(memory, add(memory, commit("Do LIB-1", sha("c"), repo="kiosk"))) == {need}


def test_a_decision_supersedes_its_own_repositorys_namesake(memory):
    theirs, ours = (add(memory, edited(CHOICE, repo=repo)) for repo in ("kiosk", "desk"))
    add(memory, edited(SUCCESSOR, repo="desk"))
    assert [note.current for note in memory.get([theirs, ours])] == [True, False]


def test_a_shared_name_needs_a_repository(open_file):
    memory = open_file()
    desk = add(memory, edited(CHOICE, repo="kiosk"), edited(CHOICE, repo="desk"))
    with pytest.raises(InputError, match="fits 2 notes"):
        memory.get(["ADR-1"])
    assert get(open_file(repo="desk"), "ADR-1").id == desk
    assert ids(memory.search("ledger", repo="desk")) == [desk]


def test_a_path_in_two_repositories_is_not_guessed(memory):
    add(memory, *(fact(f"About {repo}", path="README.md", repo=repo) for repo in ("desk", "van")))
    with pytest.raises(InputError, match="fits 2 notes"):
        memory.get(["README.md"])


@pytest.mark.parametrize(
    ("citing", "target", "type"),
    [
        (CHANGE, CHOICE, "implements"),
        (CHOICE, NEED, "decided_by"),
        (deploy("Spring", "D-1", attributes={"commits": [CHANGE.ref[:9]]}), CHANGE, "deployed_in"),
        (fact("Start at src/holds.py"), module("Tin boxes", path="src/holds.py"), "relates_to"),
    ],
    ids=["adr", "ticket", "sha", "path"],
)
def test_a_reference_resolves_when_its_target_arrives(memory, citing, target, type):
    first = add(memory, citing)
    reply = memory.add(target)
    assert [link.origin for link in reply.links] == ["reference"]
    assert between(memory, first, reply.note.id) == {(type, "accepted")}


def test_a_reference_by_id_resolves_when_its_target_arrives(open_file):
    need, memory = add(open_file("elsewhere"), NEED), open_file()
    remark = add(memory, fact(f"Tin boxes matter to {need}"))
    add(memory, NEED)
    assert cited(memory, remark) == {need}


def test_a_large_domain_does_not_starve_a_small_one(memory):
    memory.record(commit(f"Tune the ledger, ledger step {n}", sha(str(n))) for n in range(300))
    (choice,) = memory.record([CHOICE]).ids
    assert ids(memory.search("ledger", "architecture")) == [choice]
    assert ids(memory.search("ledger", kinds=["decision"])) == [choice]
