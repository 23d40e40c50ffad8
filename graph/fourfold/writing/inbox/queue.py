"""Keeps webhook deliveries in the store, from their arrival until their notes are stored."""

import json
import uuid
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from fourfold.errors import InputError, NotFoundError
from fourfold.model.deliveries import Delivery, DeliveryCounts, InboxStatus, ParsedDelivery
from fourfold.stores.interface import Store
from fourfold.stores.records import Change, Job, Lease
from fourfold.stores.retrying import retry_on_conflict
from fourfold.text.secrets import mask, mask_value
from fourfold.text.words import replace_surrogates

DELIVERY_PREFIX = "delivery "
_SEEN_PREFIX = "delivered "
_COUNTS_KEY = "tally of deliveries"

#: Reading a delivery twice does no harm, so the lease can be short, and a crash costs little.
_LEASE_SECONDS = 10
#: The ids of finished deliveries are kept in 256 lists of this length. A delivery that is sent
#: again after its id has dropped out is read again.
_REMEMBERED = 40
#: Reasons and service names come from outside, so only this many of the most recent are counted.
_MOST_NAMES = 200
_NAME_CHARACTERS = 120


def mask_body(body: str) -> str:
    """Mask a delivery's JSON body for storage.

    Non-ASCII text is left unescaped, so that a search for a note's words finds it.
    """
    try:
        return replace_surrogates(json.dumps(mask_value(json.loads(body)), ensure_ascii=False))
    except ValueError as error:
        raise InputError(f"the body is not JSON: {error}") from None
    except RecursionError:
        raise InputError("the body is nested too deep") from None


class Inbox:
    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project

    def put(self, delivery: Delivery) -> bool:
        """Queue a delivery. Returns False if it has come before, unless it failed that time."""

        def attempt() -> bool:
            key = DELIVERY_PREFIX + delivery.id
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
        values = {id: self._value(DELIVERY_PREFIX + id) for id in ids}
        return {id: Delivery.model_validate_json(value) for id, value in values.items() if value}

    def close(self, results: Sequence[ParsedDelivery]) -> None:
        """Record the outcome of deliveries.

        Each counts once, even if two processes have read it.
        """

        def attempt() -> None:
            change = Change(finished=[Job(result.delivery, "deliver") for result in results])
            done = []
            for result in results:
                key = DELIVERY_PREFIX + result.delivery
                if stored := self._value(key):
                    change.expected_state[key], change.state[key] = stored, None
                    if result.fate == "failed":
                        error = mask(replace_surrogates(result.reason)) or "no cause was given"
                        failed = Delivery.model_validate_json(stored).but(error=error)
                        change.state[key] = failed.model_dump_json()
                    else:
                        done.append(result)
            self._record_finished(change, done)
            self._store.commit(self._project, change)

        retry_on_conflict(attempt)

    def contents(self) -> InboxStatus:
        held = self._stored_deliveries().values()
        failed = sorted((d for d in held if d.error), key=lambda d: (d.received, d.id))
        return InboxStatus(
            tally=DeliveryCounts.model_validate_json(self._value(_COUNTS_KEY) or "{}"),
            waiting=len(held) - len(failed),
            failed=tuple(delivery.but(body="") for delivery in failed),
        )

    def failed(self, prefixes: Collection[str]) -> list[Delivery]:
        """Return the failed deliveries with these id prefixes, or all of them if none is given."""
        failed = [delivery for delivery in self._stored_deliveries().values() if delivery.error]
        for prefix in prefixes:
            found = sum(bool(prefix) and delivery.id.startswith(prefix) for delivery in failed)
            if not found:
                raise NotFoundError(f"no failed delivery has the id {prefix!r:.60}")
            if found > 1:
                raise InputError(f"{found} deliveries begin with {prefix!r}; give more of the id")
        return [d for d in failed if not prefixes or d.id.startswith(tuple(prefixes))]

    def discard(self, ids: Collection[str]) -> None:
        self._store.commit(
            self._project, Change(state=dict.fromkeys(DELIVERY_PREFIX + i for i in ids))
        )

    def _record_finished(self, change: Change, done: Sequence[ParsedDelivery]) -> None:
        seen, counted = self._store.state(self._project, _SEEN_PREFIX), self._value(_COUNTS_KEY)
        # This guards the id lists too, since their every writer also writes the counts.
        change.expected_state[_COUNTS_KEY] = counted
        for result in done:
            bucket = _bucket(result.delivery)
            ids = [*seen.get(bucket, "").split(), result.delivery]
            change.state[bucket] = seen[bucket] = " ".join(ids[-_REMEMBERED:])
        tally = DeliveryCounts.model_validate_json(counted or "{}")
        change.state[_COUNTS_KEY] = DeliveryCounts(
            fates=_add_counts(tally.fates, (result.fate for result in done)),
            reasons=_add_counts(tally.reasons, (r.reason for r in done if r.reason)),
            services=_add_counts(tally.services, (name for r in done for name in r.services)),
        ).model_dump_json()

    def _stored_deliveries(self) -> dict[str, Delivery]:
        stored = self._store.state(self._project, DELIVERY_PREFIX)
        return {key: Delivery.model_validate_json(value) for key, value in stored.items()}

    def _value(self, key: str) -> str | None:
        return self._store.state(self._project, key).get(key)


def _bucket(id: str) -> str:
    return _SEEN_PREFIX + id[:2]


def _add_counts(counts: Mapping[str, int], names: Iterable[str]) -> dict[str, int]:
    kept = dict(counts)
    for name, count in Counter(
        mask(replace_surrogates(n))[:_NAME_CHARACTERS] for n in names
    ).items():
        kept[name] = kept.pop(name, 0) + count
    return dict(list(kept.items())[-_MOST_NAMES:])
