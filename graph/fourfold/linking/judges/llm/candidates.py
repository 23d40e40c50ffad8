"""Chooses the notes that the model is asked to compare with a note."""

from collections.abc import Callable, Iterable
from itertools import islice, zip_longest

import numpy as np

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.linking.judges.llm.questions import PairQuestion, may_be_sent, question_about
from fourfold.linking.profiles import Profile, profiles_of
from fourfold.model.records import Note
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold.stores.records import Filter

#: A dozen pairs a note at most. A note with more links has the rest judged from their other ends.
_LINKED, _NEAREST_IN_DOMAIN = 6, 2
#: More are fetched than shown, since some are linked already and some may not be sent.
_FETCHED = 8


def questions_for(
    work: UnitOfWork, note: Note, covered: Callable[[Note, Note], bool]
) -> list[PairQuestion]:
    """Pair a note with its linked notes, the doubtful first, then its nearest in each other domain.

    `covered` says whether a pair has been asked about already.
    """
    view = work.view

    def first_open(ids: Iterable[str], most: int) -> list[PairQuestion]:
        others = (other for other in view.notes(ids).values() if not covered(note, other))
        return list(
            islice(filter(None, (question_about(work, note, other) for other in others)), most)
        )

    links = sorted(
        work.links_at(note.id),
        key=lambda k: (
            k.type != "conflicts_with",
            k.state != "proposed",
            -k.confidence if k.state == "proposed" else k.confidence,
            k.key,
        ),
    )
    live = dict.fromkeys(link.other(note.id) for link in links if link.state != "rejected")
    found = first_open(live, _LINKED)
    known = {link.other(note.id) for link in links}
    for profile in profiles_of(view, [note.id]).values():
        for domain in DOMAIN_NAMES:
            if domain != note.domain:
                unlinked = [id for id in _nearest(view, profile, domain) if id not in known]
                # A pair that was judged already is not replaced with a more distant one.
                sendable = [n.id for n in view.notes(unlinked).values() if may_be_sent(n)]
                found += first_open(sendable[:_NEAREST_IN_DOMAIN], _NEAREST_IN_DOMAIN)
    return found


def _nearest(view: View, profile: Profile, domain: DomainName) -> list[str]:
    """Find a domain's nearest notes, alternating between those by meaning and those by words."""
    where = Filter(domain)
    ranked = view.matching(where, [profile.search_terms], _FETCHED)
    if profile.vector is not None:
        ranked = view.nearest(where, np.stack([profile.vector]), _FETCHED) + ranked
    return list(dict.fromkeys(id for rank in zip_longest(*ranked) for id in rank if id))
