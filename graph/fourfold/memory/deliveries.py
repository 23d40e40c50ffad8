"""Deliveries from outside, stored before they are read."""

import hashlib
from collections.abc import Collection, Sequence

from fourfold.errors import InputError
from fourfold.memory.context import MemoryContext
from fourfold.model.access import Access
from fourfold.model.deliveries import Delivery, InboxStatus, ParsedDelivery, Receipt
from fourfold.model.identity import digest
from fourfold.model.records import Finding
from fourfold.model.vocabulary import DomainName
from fourfold.retention.withdrawing import without_restricted
from fourfold.text.words import encodable
from fourfold.writing import incidents, intake, restrictions
from fourfold.writing.inbox import announcing
from fourfold.writing.inbox.queue import Inbox, masked_body

_NAME_CHARACTERS = 100


class Deliveries(MemoryContext):
    def deliver(
        self,
        provider: str,
        event: str,
        body: str,
        *,
        key: str = "",
        domains: Collection[DomainName] = (),
    ) -> Receipt:
        """Store an event's JSON, for a server to read. `key` is the sender's id for it: the same
        key and body again are a duplicate. `domains` are those that it will write."""
        self._must_write(*domains)
        allowed = (self._access or Access()).domains
        content = hashlib.sha256(encodable(body).encode()).hexdigest()
        delivery = Delivery(
            id=digest(provider, event, key, content, sorted(allowed)),
            provider=encodable(provider[:_NAME_CHARACTERS]),
            event=encodable(event[:_NAME_CHARACTERS]),
            body=masked_body(body),
            received=self._clock(),
            sender=self._viewer,
            domains=allowed,
        )
        return Receipt(id=delivery.id, duplicate=not self._inbox.put(delivery))

    def take_deliveries(self, limit: int, ids: Collection[str] = ()) -> list[Delivery]:
        """The oldest that wait. Unless they are filed soon, another process will take them."""
        self._must_run_deliveries()
        return self._inbox.take(max(0, limit), ids or None)

    def file_deliveries(self, readings: Sequence[ParsedDelivery]) -> list[ParsedDelivery]:
        """Store what these deliveries said, for `catch_up`, and return how each fared."""
        self._must_run_deliveries()
        fared = self._record(readings)
        self._inbox.close(fared)
        return fared

    def deliveries(self) -> InboxStatus:
        """What has been delivered, what waits and what has failed."""
        self._must_see_all("listing deliveries")
        return self._inbox.contents()

    def replay(self, ids: Collection[str] = (), *, discard: bool = False) -> list[str]:
        """Queue failed deliveries again, or discard them: those named by id or prefix, or all."""
        self._must_run_deliveries()
        failed = self._inbox.failed(ids)
        if discard:
            self._inbox.discard([delivery.id for delivery in failed])
        else:
            for delivery in failed:
                self._inbox.put(delivery)
        return [delivery.id for delivery in failed]

    def withdrawn(self) -> list[str]:
        """The ids of the notes that were erased because their tracker restricts them."""
        self._must_see_all("listing what was withdrawn")
        return sorted(restrictions.withdrawn(self._store, self._project))

    def claim_findings(self, project: str) -> list[Finding]:
        """New findings, each to one caller only, and none that involves a private note. A memory
        of another project than the one whose people are listening has none."""
        self._must_run_deliveries()
        mine = project == self._project
        return announcing.claim(self._store, self._project, self._clock()) if mine else []

    def unclaim_findings(self, ids: Collection[str], seconds: float) -> None:
        """They could not be told. No finding can be claimed for so many seconds."""
        self._must_run_deliveries()
        announcing.unclaim(self._store, self._project, ids, self._clock(), seconds)

    def _record(self, readings: Sequence[ParsedDelivery]) -> list[ParsedDelivery]:
        try:
            drafts = (draft for reading in readings for draft in reading.drafts)
            admitted = list(without_restricted(self._store, self._project, drafts, self._admit))
            joined = incidents.joined(self._view(), admitted)
            intake.record(self._store, self._project, joined, self._clock)
        except (InputError, ValueError) as error:
            if len(readings) > 1:  # Find the one at fault, so that it holds up no other.
                return [one for reading in readings for one in self._record([reading])]
            return [
                ParsedDelivery(
                    delivery=readings[0].delivery, fate="failed", reason=f"{error!s:.300}"
                )
            ]
        return [reading.but(drafts=()) for reading in readings]

    @property
    def _inbox(self) -> Inbox:
        return Inbox(self._store, self._project)

    def _must_run_deliveries(self) -> None:
        self._must_write()
        self._must_see_all("working on deliveries")
