"""Give a finding that was reopened back to the judge, and so its links, if its cause stands."""

from datetime import datetime

from fourfold.model.scope import Scope
from fourfold.stores.interface import Store
from fourfold.view import View
from fourfold.writing import consequences
from fourfold.writing.retracting import is_verdict
from fourfold.writing.workspace import UnitOfWork


def apply(store: Store, project: str, now: datetime) -> None:
    for finding in store.findings(project, None):
        if finding.state == "open" and is_verdict(finding.origin):
            space = UnitOfWork(View(store, Scope(project)))
            space.release_finding(finding.note, finding.id)
            consequences.follow(space, [finding.note], now)
            if any((f.id, f.state) == (finding.id, "open") for f in space.findings([finding.note])):
                store.commit(project, space.change([finding.note]))
