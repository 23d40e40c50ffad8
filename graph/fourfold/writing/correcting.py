"""Lets a correction end what it corrects at once, when its linking is left for later."""

from collections.abc import Sequence
from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.scope import Scope
from fourfold.rules import closing, consequences
from fourfold.stores.interface import Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.writing.validation import ValidDraft


def end_corrected_notes(
    store: Store, scope: Scope, batch: Sequence[ValidDraft], now: datetime
) -> None:
    """`scope` is that of the author of the stored `batch`."""
    ids = [valid.id for valid in batch if valid.kind == "correction"]

    def end() -> None:
        work = UnitOfWork(View(store, scope))
        closing.end_named_notes(work, work.view.notes(ids).values())
        if work.revised():
            consequences.apply_consequences(work, ids, now)
            store.commit(scope.project, work.change(ids))

    if ids:
        retry_on_conflict(end)
