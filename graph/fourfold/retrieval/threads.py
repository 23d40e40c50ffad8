"""Raises the scores of notes that are next to a good match in the same thread."""

from fourfold.graph.view import View
from fourfold.retrieval.query import Query
from fourfold.retrieval.scoring import Hit, score
from fourfold.schema.keys import attribute_key

#: The share that a note gains from the one before it, the one after, and those two steps away. A
#: reply depends on what it answers more than the other way round.
_GAINS = {-1: 0.55, 1: 0.35, -2: 0.3, 2: 0.25}
_LONGEST_THREAD = 2_000
_CENTRES = 20


def boost_thread_neighbours(view: View, query: Query, hits: dict[str, Hit]) -> None:
    """Add the thread neighbours of the best hits, and let each share in the others' scores."""
    best = sorted(hits.values(), key=lambda hit: -hit.score)[:_CENTRES]
    wanted = {attribute_key("thread", t) for hit in best for t in hit.note.strings("thread")}
    if not wanted:
        return
    threads = [ids[::-1] for ids in view.lookup(wanted, _LONGEST_THREAD).values()]
    centres = {hit.note.id for hit in best}
    near = {
        other
        for thread in threads
        for position, id in enumerate(thread)
        if id in centres
        for other in thread[max(0, position - 2) : position + 3]
    }
    hits |= score(view, query, sorted(near - hits.keys()))
    own = {id: hit.score for id, hit in hits.items()}
    usual = sorted(own.values())[len(own) // 4]
    for thread in threads:
        for position, id in enumerate(thread):
            if id in hits:
                gains = [
                    gain * (own.get(thread[position + step], 0) - usual)
                    for step, gain in _GAINS.items()
                    if 0 <= position + step < len(thread)
                ]
                hits[id].score = own[id] + max([0, *gains])
                hits[id].named |= hits[id].score > own[id]
