"""Returns reopened findings to the local judge, which restores their links if the cause remains."""

from datetime import datetime

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.graph.view import View
from fourfold.model.scope import Scope
from fourfold.rules import consequences
from fourfold.stores.interface import Store
from fourfold.writing.retracting import is_verdict


def apply(store: Store, project: str, now: datetime) -> None:
    for finding in store.findings(project, None):
        if finding.state == "open" and is_verdict(finding.origin):
            work = UnitOfWork(View(store, Scope(project)))
            work.release_finding(finding.note, finding.id)
            consequences.apply_consequences(work, [finding.note], now)
            if any((f.id, f.state) == (finding.id, "open") for f in work.findings([finding.note])):
                store.commit(project, work.change([finding.note]))
