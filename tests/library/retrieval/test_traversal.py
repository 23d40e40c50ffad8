import pytest

from fourfold import Draft, Memory
from tests.library.ferry import CATERING, Ferry
from tests.library.notes import add, commit, ids, module, sha


@pytest.fixture(scope="module")
def ferry(tmp_path_factory):
    with Memory(tmp_path_factory.mktemp("ferry") / "store.db") as memory:
        yield Ferry(memory)


def test_why_returns_a_connected_path_with_its_caveat_and_evidence(on_each_store):
    ferry = Ferry(on_each_store(model="auto"))
    answer = ferry.memory.traverse("Why are tickets validated centrally?")
    notes = {ferry.keys[note.id]: note for note in answer.notes}
    assert next(iter(notes)) == "gates"
    assert notes.keys() >= {"board", "scan", "jam"}
    assert not notes.keys() & CATERING
    assert "stalled" in notes["gates"].caveats[0]
    assert {end for link in answer.links for end in link.ends} >= {
        ferry.ids[k] for k in ("board", "scan", "jam")
    }
    assert all(link.reason for link in answer.links)


def test_the_last_deploy_is_read_as_time(ferry):
    found = ferry.ask("What broke in the last deploy?")
    assert found[0] == "summer"
    assert {"jam", "scan", "gates"} <= set(found)
    assert not CATERING & set(found)
    assert ferry.ask("What was in the last deploy?", as_of="2025-02-20")[:2] == ["spring", "order"]


def test_a_month_and_an_event_are_read_as_time(open_file):
    memory = open_file(model="auto")
    for kind, domain, day, content in [
        ("commit", "code", "02-10", "Raise the scanner time-out to ten"),
        ("incident", "infrastructure", "03-01", "Scanner outage"),
        ("commit", "code", "04-10", "Raise the scanner time-out to twenty"),
    ]:
        memory.add(Draft(domain=domain, kind=kind, at=f"2025-{day}", content=content))

    def first_commit(when):
        notes = memory.traverse(f"How did the scanner time-out change {when}?").notes
        return next(note.title for note in notes if note.kind == "commit").split()[-1]

    asked = ["in February", "in April", "before the outage", "after the outage"]
    assert list(map(first_commit, asked)) == ["ten", "twenty", "ten", "twenty"]


def test_what_traces_back_to_a_decision_is_one_traversal(ferry):
    question = "Which changes trace back to this decision?"
    assert ferry.ask(question, start=ferry.ids["galley"], domains=["code"]) == ["order"]


def test_what_a_requirement_would_touch_is_one_traversal(ferry):
    found = ferry.ask(
        "What would changing the cabin meals requirement touch?", layers=["structure"]
    )
    assert set(found) == {"meals", "galley", "order", "spring"}


def test_a_traversal_keeps_to_its_layer(ferry):
    answer = ferry.memory.traverse(start=ferry.ids["gates"], layers=["cause"], depth=1)
    assert {ferry.keys[note.id] for note in answer.notes} == {"gates", "jam", "rush"}
    assert {link.type for link in answer.links} == {"affects", "conflicts_with"}


def test_a_path_or_a_sha_is_a_starting_point(ferry):
    assert ferry.ask("galley/orders.py")[0] == ferry.ask("aaaaaa1")[0] == "order"


def test_a_question_about_something_else_gets_nothing(ferry):
    assert ferry.ask("How is sourdough proofed?") == []
    answer = ferry.memory.traverse("Why did we adopt Haskell?")
    assert (answer.notes, answer.notices) == ((), ("No note mentions Haskell.",))


def test_notes_connect_through_the_teams_that_they_name(open_file):
    memory = open_file(model="auto")
    for domain, content in [
        ("requirements", "Alice manages the harbour team."),
        ("requirements", "Bob manages the galley team."),
        ("architecture", "Berth allocation is owned by the harbour team."),
    ]:
        memory.add(Draft(domain=domain, kind="fact", content=content))
    titles = [note.title for note in memory.traverse("Who do I ask about berth allocation?").notes]
    assert titles[:2] == [
        "Berth allocation is owned by the harbour team.",
        "Alice manages the harbour team.",
    ]


def test_a_reply_in_a_thread_is_found_through_what_it_answers(memory):
    said = [
        "Lunch is at noon.",
        "Why is the ramp motor so slow?",
        "It was derated after a fire.",
        "Thanks.",
    ]
    for content in said:
        thread = {"thread": "other" if "Lunch" in content else "ramp"}
        memory.add(
            Draft(domain="code", kind="review", content=content, at="2025-01-01", attributes=thread)
        )
    assert [note.title for note in memory.traverse("slow ramp motor", limit=2).notes] == said[1:3]


def test_a_pack_keeps_to_its_budget_and_is_empty_when_nothing_bears(ferry):
    packs = {
        budget: ferry.memory.context("Change ticket validation", budget=budget)
        for budget in (80, 2000)
    }
    assert 0 < len(packs[80].text.encode()) <= 80 * 3 < len(packs[2000].text)
    assert ferry.ids["gates"] in packs[2000].text
    assert ferry.memory.context("Proof the sourdough").text == ""


@pytest.mark.parametrize("name", ["gate/tickets.py", "ADR-9", "abc1234"])
def test_a_name_that_nothing_has_gets_no_guess(ferry, name):
    answer = ferry.memory.traverse(name)
    assert answer.notes == ()
    assert name in answer.notices[0]


def test_who_names_the_authors_of_the_commits(memory):
    memory.add(Draft(domain="code", kind="commit", content="Price cabins", author="a@example.org"))
    assert "a@example.org" in memory.traverse("Who knows about cabins?").notices[-1]


def test_a_commit_that_was_rejected_for_a_file_no_longer_explains_it(memory):
    paths = {"paths": ["src/ledger.py"]}
    file = add(memory, module("Writes the ledger.", path="src/ledger.py", attributes=paths))
    change = add(memory, commit("Sweep through", sha("sweep"), attributes=paths))
    assert ids(memory.traverse("src/ledger.py")) == [file, change]
    memory.link(change, file, accept=False)
    assert ids(memory.traverse("src/ledger.py")) == [file]
