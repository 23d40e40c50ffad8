"""Deliveries, from their arrival until their notes are stored. The store holds all of it."""

import json
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from fourfold.errors import InputError, NotFoundError
from fourfold.model.deliveries import Delivery, DeliveryCounts, InboxStatus, ParsedDelivery
from fourfold.stores.interface import Change, Job, Lease, Store
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.secrets import mask, mask_value
from fourfold.text.words import encodable

DELIVERY = "delivery "
_SEEN = "delivered "
_TALLY = "tally of deliveries"

#: Reading a delivery twice does no harm, so the lease can be short, and a crash costs little.
_LEASE_SECONDS = 10
#: Ids are kept in 256 lists of this length. A redelivery from further back is read again.
_REMEMBERED = 40
#: Reasons and service names come from outside. Those that were met last are kept.
_MOST_NAMES = 200
_NAME_CHARACTERS = 120


def masked_body(body: str) -> str:
    """The spelling that is stored: one that a search for a note's words will match."""
    try:
        return encodable(json.dumps(mask_value(json.loads(body)), ensure_ascii=False))
    except ValueError as error:
        raise InputError(f"the body is not JSON: {error}") from None
    except RecursionError:
        raise InputError("the body is nested too deep") from None


class Inbox:
    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project

    def put(self, delivery: Delivery) -> bool:
        """False if it has come before. One that failed is tried again."""

        def attempt() -> bool:
            key = DELIVERY + delivery.id
            stored = self._value(key)
            known = Delivery.model_validate_json(stored) if stored else None
            if known and known.error is None:
                return False
            if not known and delivery.id in (self._value(_bucket(delivery.id)) or "").split():
                return False
            waiting = (known or delivery).but(error=None)
            change = Change(expected_state={key: stored}, state={key: waiting.model_dump_json()})
            change.queued = [Job(delivery.id, "deliver")]
            self._store.commit(self._project, change)
            return True

        return retry_on_conflict(attempt)

    def take(self, limit: int, ids: Collection[str] | None) -> list[Delivery]:
        lease = Lease(uuid.uuid4().hex, _LEASE_SECONDS)
        taken = self._store.take(self._project, "deliver", lease, limit, ids)
        found = self.get(taken)
        if purged := [Job(id, "deliver") for id in taken if id not in found]:
            self._store.commit(self._project, Change(finished=purged))
        return list(found.values())

    def get(self, ids: Iterable[str]) -> dict[str, Delivery]:
        values = {id: self._value(DELIVERY + id) for id in ids}
        return {id: Delivery.model_validate_json(value) for id, value in values.items() if value}

    def close(self, readings: Sequence[ParsedDelivery]) -> None:
        """Each counts once, even if two processes have read it."""

        def attempt() -> None:
            change = Change(finished=[Job(reading.delivery, "deliver") for reading in readings])
            done = []
            for reading in readings:
                key = DELIVERY + reading.delivery
                if stored := self._value(key):
                    change.expected_state[key], change.state[key] = stored, None
                    if reading.fate == "failed":
                        error = mask(encodable(reading.reason)) or "no cause was given"
                        failed = Delivery.model_validate_json(stored).but(error=error)
                        change.state[key] = failed.model_dump_json()
                    else:
                        done.append(reading)
            self._remember(change, done)
            self._store.commit(self._project, change)

        retry_on_conflict(attempt)

    def contents(self) -> InboxStatus:
        held = self._held().values()
        failed = sorted((d for d in held if d.error), key=lambda d: (d.received, d.id))
        return InboxStatus(
            tally=DeliveryCounts.model_validate_json(self._value(_TALLY) or "{}"),
            waiting=len(held) - len(failed),
            failed=tuple(delivery.but(body="") for delivery in failed),
        )

    def failed(self, prefixes: Collection[str]) -> list[Delivery]:
        """All of them, if none is named."""
        failed = [delivery for delivery in self._held().values() if delivery.error]
        for prefix in prefixes:
            found = sum(bool(prefix) and delivery.id.startswith(prefix) for delivery in failed)
            if not found:
                raise NotFoundError(f"no failed delivery has the id {prefix!r:.60}")
            if found > 1:
                raise InputError(f"{found} deliveries begin with {prefix!r}; give more of the id")
        return [d for d in failed if not prefixes or d.id.startswith(tuple(prefixes))]

    def discard(self, ids: Collection[str]) -> None:
        self._store.commit(self._project, Change(state=dict.fromkeys(DELIVERY + i for i in ids)))

    def _remember(self, change: Change, done: Sequence[ParsedDelivery]) -> None:
        seen, counted = self._store.state(self._project, _SEEN), self._value(_TALLY)
        change.expected_state[_TALLY] = counted  # Every writer of the lists writes this too.
        for reading in done:
            bucket = _bucket(reading.delivery)
            ids = [*seen.get(bucket, "").split(), reading.delivery]
            change.state[bucket] = seen[bucket] = " ".join(ids[-_REMEMBERED:])
        tally = DeliveryCounts.model_validate_json(counted or "{}")
        change.state[_TALLY] = DeliveryCounts(
            fates=_counted(tally.fates, (reading.fate for reading in done)),
            reasons=_counted(tally.reasons, (r.reason for r in done if r.reason)),
            services=_counted(tally.services, (name for r in done for name in r.services)),
        ).model_dump_json()

    def _held(self) -> dict[str, Delivery]:
        stored = self._store.state(self._project, DELIVERY)
        return {key: Delivery.model_validate_json(value) for key, value in stored.items()}

    def _value(self, key: str) -> str | None:
        return self._store.state(self._project, key).get(key)


def _bucket(id: str) -> str:
    return _SEEN + id[:2]


def _counted(counts: Mapping[str, int], names: Iterable[str]) -> dict[str, int]:
    kept = dict(counts)
    for name, count in Counter(mask(encodable(n))[:_NAME_CHARACTERS] for n in names).items():
        kept[name] = kept.pop(name, 0) + count
    return dict(list(kept.items())[-_MOST_NAMES:])
