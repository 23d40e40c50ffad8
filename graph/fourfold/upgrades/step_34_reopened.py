"""Give a finding that was reopened back to the judge, and so its links, if its cause stands."""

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
            space = UnitOfWork(View(store, Scope(project)))
            space.release_finding(finding.note, finding.id)
            consequences.follow(space, [finding.note], now)
            if any((f.id, f.state) == (finding.id, "open") for f in space.findings([finding.note])):
                store.commit(project, space.change([finding.note]))
