"""What the holder of a token may tend, dream and purge."""

import pytest

from fourfold import NotFoundError
from fourfold.errors import AccessError
from fourfold.model.access import Access
from fourfold.model.captures import Atom
from tests.library.notes import CHOICE, OUTAGE, add, get
from tests.library.retention.days import captured

SAID = "The gate code is on the whiteboard in the yard."


def test_a_reader_changes_nothing(memory):
    id, guest = add(memory, captured(SAID)), memory._for_caller("bob", Access(read_only=True), None)
    for act in (guest.use, guest.pin, guest.suppress, guest.restore, guest.purge):
        with pytest.raises(AccessError):
            act([id])
    for act in (guest.dream, guest.undream):
        with pytest.raises(AccessError):
            act()
    assert guest.dream(apply=False).steps == ()


def test_a_guest_of_one_domain_tends_only_that_and_loses_nothing_it_cannot_see(memory):
    outage = add(memory, CHOICE, OUTAGE)
    guest = memory._for_caller("bob", Access(domains=("architecture",)), None)
    guest.pin(["ADR-1"])
    assert (get(memory, "ADR-1").stage, len(get(memory, "ADR-1").caveats)) == ("pinned", 1)
    assert guest.standings(["active"]) == []
    with pytest.raises(NotFoundError):
        guest.suppress([outage])
    for act in (lambda: guest.purge(["ADR-1"]), guest.dream, guest.purged):
        with pytest.raises(AccessError):
            act()


def test_a_guests_purge_spares_others_private_notes_and_says_so(open_file):
    ann = open_file(viewer="ann")
    (hers,) = ann.capture(SAID, [Atom(content=SAID, suggested=True)]).notes
    id = add(ann, captured(SAID))
    report = ann._for_caller("bob", Access(), None).purge([id])
    assert (report.erased, report.still_in, get(ann, hers.id).content) == ((id,), (), SAID)
    assert any("private notes" in place for place in report.beyond_reach)
