from datetime import UTC, datetime

import pytest

from fourfold.joining.judgements import move_links
from fourfold.model.records import Link
from fourfold.stores.records import Change
from tests.library.notes import add, fact


@pytest.mark.parametrize("states", [("proposed", "accepted"), ("accepted", "proposed")])
def test_of_two_copies_links_the_accepted_one_is_kept(memory, states):
    kept, moved, other = (add(memory, fact(text)) for text in ("Kiln", "Ferry", "Atlas"))
    rest = {"type": "relates_to", "confidence": 0.5, "origin": "local", "reason": "Alike"}
    links = [
        Link(source=source, target=other, state=state, since=datetime.now(UTC), **rest)
        for source, state in zip((kept, moved), states, strict=True)
    ]
    store, project, change = memory._store, memory._project, Change()
    store.commit(project, Change(links=links))
    move_links(store, project, {moved: kept}, change)
    store.commit(project, change)
    assert [link.state for link in store.links(project, [kept])] == ["accepted"]
