import pytest

from fourfold import Draft


def titles(memory, query, domain, **filters):
    return [note.title for note in memory.search(query, domain, **filters).notes]


def fill(memory, drafts):
    memory.record(drafts)
    memory.catch_up()


def test_meaning_finds_a_note_that_shares_no_word_with_the_query(open_file):
    memory = open_file(model="auto")
    fill(
        memory,
        (
            Draft(domain="requirements", content=c)
            for c in ("Dogs may travel on deck.", "Refund a cancelled trip.")
        ),
    )
    assert titles(memory, "bringing a puppy", "requirements") == ["Dogs may travel on deck."]


def test_code_favours_the_recent_and_architecture_does_not(memory):
    for domain, kind in (("code", "commit"), ("architecture", "decision")):
        fill(
            memory,
            [
                Draft(domain=domain, kind=kind, at="2015-01-01", content="Cache tide tables"),
                Draft(
                    domain=domain,
                    kind=kind,
                    at="2025-01-01",
                    content="Cache tide tables daily offshore",
                ),
            ],
        )
    assert titles(memory, "tide tables", "code")[0].endswith("offshore")
    assert titles(memory, "tide tables", "architecture")[0] == "Cache tide tables"


def test_requirements_are_found_through_the_decision_that_they_share(memory):
    fill(
        memory,
        [
            Draft(domain="requirements", ref="SEA-1", content="Show the departure board."),
            Draft(domain="requirements", ref="SEA-2", content="Text people about delays."),
            Draft(domain="requirements", ref="SEA-3", content="Sell gift vouchers."),
            Draft(domain="architecture", content="One timetable feed serves SEA-1 and SEA-2."),
        ],
    )
    assert titles(memory, "departure board", "requirements") == [
        "Show the departure board.",
        "Text people about delays.",
    ]


def test_infrastructure_favours_what_happened_around_the_best_match(memory):
    events = [
        ("06-01", "Ramp motor"),
        ("06-02", "Ramp inspected again"),
        ("01-01", "Ramp inspected"),
    ]
    fill(
        memory,
        (
            Draft(domain="infrastructure", kind="incident", at=f"2025-{d}", content=f"{c}: motor")
            for d, c in events
        ),
    )
    assert [t.split(":")[0] for t in titles(memory, "ramp motor", "infrastructure")] == [
        c for _, c in events
    ]


@pytest.mark.slow
def test_a_filter_is_applied_before_the_nearest_are_chosen(on_each_store):
    memory = on_each_store(model="auto")
    crowd = [
        Draft(domain="code", kind="commit", content=f"Retry the radio link {n}") for n in range(120)
    ]
    odd = Draft(
        domain="code",
        kind="review",
        content="The radio is noisy",
        tags=["bridge"],
        attributes={"paths": ["bridge/vhf.c"]},
        at="2020-01-01",
    )
    fill(memory, [*crowd, odd])
    for filters in (
        {"kinds": ["review"]},
        {"tags": ["bridge"]},
        {"path": "bridge"},
        {"before": "2021-01-01"},
    ):
        assert titles(memory, "retry the radio link", "code", **filters) == ["The radio is noisy"]
