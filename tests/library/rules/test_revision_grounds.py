import json
from itertools import permutations

import pytest

from fourfold import Draft
from fourfold.model.records import Revision
from fourfold.rules.revisions import revision_id
from tests.library.notes import NEED, add, feedback, get, sha

OLD = sha("old")


def commit(text, day, name=None, **attributes):
    return Draft(
        domain="code",
        kind="commit",
        ref=sha(name or text),
        title=text.partition("\n")[0],
        content=text,
        at=f"2025-03-{day:02}",
        attributes={"paths": ["gate/scanner.py"]} | attributes,
    )


def infrastructure(kind, text, day, **more):
    at, attributes = f"2025-03-{day:02}", {"service": "gates"}
    return Draft(
        domain="infrastructure", kind=kind, content=text, at=at, attributes=attributes, **more
    )


def labels(memory):
    return [revision.context.partition(" (")[0] for revision in memory.revisions()]


CHANGE = commit("Read barcodes twice", 1, "old")


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Log each scan", []),
        ("Fix the beep's volume", []),
        (f"Log each scan\n\nFollows the style of {OLD}.", []),
        ("Fix reading of torn barcodes", ["Fixed by"]),
        (f"Close the lid\n\nThis was broken by {OLD}.", ["Found to be at fault by"]),
        (f"Scan once at night\n\nThis partly reverts {OLD}.", ["Partly reverted by"]),
        (f"Back out\n\nThis reverts commit {sha('m')}, reversing\nchanges made to {OLD}.", []),
    ],
)
def test_a_commit_revises_another_only_if_it_undoes_fixes_or_blames_it(memory, message, expected):
    add(memory, CHANGE, commit(message, 2))
    assert labels(memory) == expected


def test_a_merge_that_lists_titles_supersedes_nothing(memory):
    listing = f"Merge the scanner work\n\n{sha('a')[:7]} Replaces lamps\n{OLD[:7]} Read barcodes"
    add(memory, CHANGE, commit(listing, 2, merge=True))
    assert get(memory, OLD).current


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (infrastructure("config", "Gate logs go to the harbour office.", 2), []),
        (infrastructure("config", "Gates close after 9 seconds.", 2, path="b.yaml"), []),
        (infrastructure("config", "Gates close after 9 seconds.", 2), ["Changed by"]),
        (infrastructure("deploy", "Deployed gates 1.4", 2), []),
    ],
)
def test_a_setting_is_revised_only_when_its_value_changes(memory, later, expected):
    add(memory, infrastructure("config", "Gates close after 4 seconds.", 1), later)
    assert labels(memory) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [("delay: 9", ["Changed by"]), ("delay: 4", []), ("retries: 9", [])],
)
def test_a_setting_is_revised_by_another_value_under_its_name(memory, line, expected):
    add(memory, infrastructure("config", "delay: 4", 1), infrastructure("config", f"{line}\n#", 2))
    assert labels(memory) == expected


def test_a_commit_that_answers_an_incident_revises_the_one_before_in_any_order(open_file):
    outage = infrastructure("incident", "Queues at the pier.", 2, ref="INC-4")
    answer = commit("Keep the lamp warm, for INC-4", 3)
    for number, order in enumerate(permutations([CHANGE, outage, answer])):
        memory = open_file(str(number))
        add(memory, *order)
        assert labels(memory) == ["Reworked, after an incident, by"]
    memory.link(answer.ref, "INC-4", accept=False)
    assert labels(memory) == []


def test_praise_does_not_revise_a_requirement_and_a_wish_does(memory):
    add(memory, NEED, feedback("Thanks for LIB-1, it works well.", at="2025-02-01"))
    assert labels(memory) == []
    add(memory, feedback("LIB-1 is great, but it needs a reminder.", at="2025-02-02"))
    assert labels(memory) == ["Feedback"]


@pytest.mark.parametrize(("verb", "caveats"), [("Caused by", 1), ("We also looked at", 0)])
def test_an_incident_leaves_a_caveat_on_the_commit_that_caused_it(memory, verb, caveats):
    add(memory, CHANGE, infrastructure("incident", f"Gates stuck. {verb} {OLD}.", 2))
    assert len(get(memory, OLD).caveats) == caveats


@pytest.mark.parametrize(
    ("made", "stays"),
    [
        ({"judge": "local"}, False),
        ({"judge": "local", "undone": True}, True),
        ({"judge": "llm"}, True),
        ({"judge": "agent"}, True),
    ],
)
def test_an_older_export_loses_the_local_judges_noise(open_file, memory, tmp_path, made, stays):
    later = commit(f"Log each scan\n\nFollows the style of {OLD}.", 2)
    old, new = memory.record([CHANGE, later]).ids
    memory.catch_up()
    noise = Revision(
        id=revision_id(old, new),
        note=old,
        evidence=(new,),
        trigger="commit",
        at=later.at,
        context="Later commit (2025-03-02): Log each scan",
        keywords=("logbook",),
        **made,
    )
    header, *records = memory.export()
    lines = [
        header | {"format": 2},
        *records,
        {"record": "revision"} | noise.model_dump(mode="json"),
    ]
    (file := tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, lines)))
    upgraded = open_file(project="upgraded")
    upgraded.load(file)
    assert upgraded.revisions() == [noise] * stays
    assert bool(upgraded.search("logbook", "code").notes) == (stays and not noise.undone)
