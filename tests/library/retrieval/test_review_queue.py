"""The review queue puts first what would change a warning or an answer."""

from tests.library import notes
from tests.library.notes import add, config, decision, get, incident, requirement
from tests.services.server.web import site
from tests.services.server.web.site import propose, suggest


def pairs(queue):
    return [tuple(note.ref for note in item.notes) for item in queue.matters]


def test_the_gravest_come_first_and_the_rest_are_counted(open_file):
    memory = open_file(viewer="ann")
    add(memory, notes.CEILING, notes.DEMAND, site.UNASKED, site.UNMET, site.FLOOD)
    add(memory, config("Nodes of pool one.", "CFG-7"), config("Disks of zone two.", "CFG-8"))
    near_sure = propose(memory, "CFG-8", "CFG-7", 0.97)
    gap, caveat = propose(memory, "LIB-7", "ADR-9", 0.4), propose(memory, "INC-2", "ADR-9", 0.3)
    suggest(memory, "Shelve returns before noon.")
    for name in ("Kim Ode", "Kim Park"):
        memory.name_subject(name, "person", ["Kim"])
    add(memory, incident("Kim unplugged a scanner.", "INC-8", "2025-05-01"))
    agenda = memory.agenda()
    assert [item.topic for item in agenda.matters[:2]] == ["finding", "suggestion"]
    assert [(item.link, item.effect) for item in agenda.matters[2:4]] == [
        (caveat, "warning"),
        (gap, "answer"),
    ]
    assert near_sure in [item.link for item in memory.agenda(effect="minor").matters]
    counts = {"finding": 1, "suggestion": 1, "link": agenda.total - 4, "subject": 2}
    assert memory.agenda(limit=1).counts == counts
    assert "suggestion" not in open_file(viewer="bob").agenda().counts


def test_what_is_said_to_change_a_warning_does(memory):
    add(memory, notes.CHOICE, notes.SUCCESSOR, site.FLOOD, site.UNASKED)
    add(memory, notes.commit("Tidy up", notes.sha("tidy"), "2025-03-01"))
    propose(memory, notes.sha("tidy"), "ADR-1")
    propose(memory, "INC-2", "ADR-9")
    items = memory.agenda("link", effect="warning").matters
    assert {item.link.type for item in items} == {"implements", "affects"}
    for item in items:
        memory.link(item.link.source, item.link.target)
    assert (notes.raised(memory), len(get(memory, "ADR-9").caveats)) == (["stale_code"], 1)


def test_no_group_fills_the_first_page_and_a_filled_gap_lowers_the_rest(memory):
    add(memory, site.UNMET, requirement("Atlases stay indoors.", "LIB-8", "2025-01-20"))
    for number, word in enumerate(("Ochre", "Teal", "Mauve", "Umber"), 1):
        add(memory, decision(word, f"ADR-{number}", "2025-02-01"))
    for number in (1, 2, 3):
        propose(memory, "LIB-7", f"ADR-{number}", 0.5 - number / 100)
    propose(memory, "LIB-8", "ADR-4", 0.3)
    first = memory.agenda(type="decided_by", limit=2)
    assert (pairs(first), first.total) == ([("LIB-7", "ADR-1"), ("LIB-8", "ADR-4")], 4)
    assert (first.matters[0].group.size, first.matters[1].group) == (3, None)
    assert pairs(memory.agenda(group=first.matters[0].group.id, skip=2)) == [("LIB-7", "ADR-3")]
    assert pairs(memory.agenda(words="ATLASES umb")) == [("LIB-8", "ADR-4")]
    assert memory.agenda(limit=1, also=[first.matters[1].id, "gone"]).matters == first.matters

    propose(memory, "LIB-8", "ADR-1", 0.45)
    assert memory.agenda(words="LIB-8 ADR-1").matters[0].effect == "answer"
    memory.link("LIB-7", "ADR-1")
    memory.link("LIB-8", "ADR-4")
    assert memory.agenda(words="LIB-8 ADR-1").matters[0].effect == "minor"


def test_code_that_is_proposed_for_everything_comes_after_a_specific_change(memory):
    central, specific = notes.sha("central"), notes.sha("specific")
    add(memory, notes.commit("Sweep", central), notes.commit("Mend", specific))
    for number, word in enumerate(("Ochre", "Teal", "Mauve", "Umber", "Sepia"), 1):
        add(memory, requirement(word, f"LIB-{number}"))
        propose(memory, central, f"LIB-{number}", 0.8)
    propose(memory, specific, "LIB-1", 0.4)
    assert pairs(memory.agenda(limit=1)) == [(specific, "LIB-1")]
    assert memory.agenda(words="Sweep Ochre").matters[0].effect == "minor"
