"""Queues notes for the LLM judge, and estimates what they will cost."""

import math
import uuid
from collections.abc import Iterator

from fourfold.errors import ModelError
from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.inference.llm.backends import open_chat
from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import TokenCount
from fourfold.inference.llm.options import LLM
from fourfold.linking.judges.llm import prompts
from fourfold.linking.judges.llm.answers import AnswerCache
from fourfold.linking.judges.llm.planning import plan
from fourfold.linking.judges.llm.questions import may_be_sent
from fourfold.model.replies import Estimate
from fourfold.model.scope import Scope
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease

_PAGE = 500
#: Planning a note's calls takes searches, so a long queue is costed from this many, evenly spread.
_SAMPLED_NOTES = 96
_MOST_LISTED = 20_000


def queue_everything(store: Store, project: str) -> None:
    for ids in _sendable_pages(store, project):
        store.commit(project, Change(queued=[Job(id, "refine") for id in ids]))


def estimate(store: Store, project: str, options: LLM, everything: bool) -> Estimate:
    if everything:
        ids = [id for page in _sendable_pages(store, project) for id in page]
        total = len(ids)
    else:
        # A lease of zero seconds lists the jobs without keeping anyone from taking them.
        ids = store.take(project, "refine", Lease(uuid.uuid4().hex, 0), _MOST_LISTED)
        waiting = sum(row.waiting for row in store.backlog(project) if row.stage == "refine")
        total = waiting if len(ids) == _MOST_LISTED else len(ids)
    if not ids:
        return Estimate(model=options.model)
    try:
        client, texts = open_chat(options), prompts.load(options.prompts)
    except Fault as fault:
        raise ModelError(f"The LLM judge cannot run ({fault}).") from None
    batches = [ids[start : start + options.batch] for start in range(0, len(ids), options.batch)]
    sample = batches[:: math.ceil(len(ids) / _SAMPLED_NOTES)]
    work = UnitOfWork(View(store, Scope(project)))
    answers = AnswerCache(work.view, options.model, texts)
    likely: list[TokenCount] = []
    for batch in sample:
        notes = [note for note in work.view.notes(batch).values() if may_be_sent(note)]
        for call in plan(work, notes, answers, texts):
            likely.append(call.request.likely)
            for note in call.notes:  # Never committed: it keeps a pair from being costed twice.
                answers.edit(note, call.step, compared=call.compared(note.id))
    scale = total / sum(map(len, sample))
    tokens = TokenCount(
        round(scale * sum(one.input for one in likely)),
        round(scale * sum(one.output for one in likely)),
    )
    return Estimate(
        model=options.model,
        notes=total,
        calls=math.ceil(scale * len(likely)),
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cost=client.cost(tokens),
    )


def _sendable_pages(store: Store, project: str) -> Iterator[list[str]]:
    ids = store.ids(project)
    for start in range(0, len(ids), _PAGE):
        notes = View(store, Scope(project)).notes(ids[start : start + _PAGE]).values()
        # Notes of one domain share a call.
        yield [note.id for note in sorted(notes, key=lambda n: n.domain) if may_be_sent(note)]
