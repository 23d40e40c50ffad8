"""Implements the methods of `Memory` for webhook deliveries and announcing findings."""

import hashlib
from collections.abc import Collection, Sequence

from fourfold.errors import InputError
from fourfold.memory.context import MemoryContext
from fourfold.model.access import Access
from fourfold.model.deliveries import Delivery, InboxStatus, ParsedDelivery, Receipt
from fourfold.model.identity import digest
from fourfold.model.records import Finding
from fourfold.model.vocabulary import DomainName
from fourfold.retention.withdrawing import validate_and_withdraw
from fourfold.text.words import replace_surrogates
from fourfold.writing import incidents, intake, restrictions
from fourfold.writing.inbox import announcing
from fourfold.writing.inbox.queue import Inbox, mask_body

_NAME_CHARACTERS = 100


def deliver(
    ctx: MemoryContext,
    provider: str,
    event: str,
    body: str,
    *,
    key: str,
    domains: Collection[DomainName],
) -> Receipt:
    ctx.require_write(*domains)
    allowed = (ctx.access or Access()).domains
    content = hashlib.sha256(replace_surrogates(body).encode()).hexdigest()
    delivery = Delivery(
        id=digest(provider, event, key, content, sorted(allowed)),
        provider=replace_surrogates(provider[:_NAME_CHARACTERS]),
        event=replace_surrogates(event[:_NAME_CHARACTERS]),
        body=mask_body(body),
        received=ctx.clock(),
        sender=ctx.viewer,
        domains=allowed,
    )
    return Receipt(id=delivery.id, duplicate=not Inbox(ctx.store, ctx.project).put(delivery))


def take_deliveries(ctx: MemoryContext, limit: int, ids: Collection[str]) -> list[Delivery]:
    _require_inbox_access(ctx)
    return Inbox(ctx.store, ctx.project).take(max(0, limit), ids or None)


def file_deliveries(ctx: MemoryContext, readings: Sequence[ParsedDelivery]) -> list[ParsedDelivery]:
    _require_inbox_access(ctx)
    outcomes = _record_deliveries(ctx, readings)
    Inbox(ctx.store, ctx.project).close(outcomes)
    return outcomes


def inbox_status(ctx: MemoryContext) -> InboxStatus:
    ctx.require_full_access("listing deliveries")
    return Inbox(ctx.store, ctx.project).contents()


def replay(ctx: MemoryContext, ids: Collection[str], *, discard: bool) -> list[str]:
    _require_inbox_access(ctx)
    failed = Inbox(ctx.store, ctx.project).failed(ids)
    if discard:
        Inbox(ctx.store, ctx.project).discard([delivery.id for delivery in failed])
    else:
        for delivery in failed:
            Inbox(ctx.store, ctx.project).put(delivery)
    return [delivery.id for delivery in failed]


def list_withdrawn(ctx: MemoryContext) -> list[str]:
    ctx.require_full_access("listing what was withdrawn")
    return sorted(restrictions.withdrawn_ids(ctx.store, ctx.project))


def claim_findings(ctx: MemoryContext, project: str) -> list[Finding]:
    _require_inbox_access(ctx)
    mine = project == ctx.project
    return announcing.claim(ctx.store, ctx.project, ctx.clock()) if mine else []


def unclaim_findings(ctx: MemoryContext, ids: Collection[str], seconds: float) -> None:
    _require_inbox_access(ctx)
    announcing.unclaim(ctx.store, ctx.project, ids, ctx.clock(), seconds)


def _record_deliveries(
    ctx: MemoryContext, readings: Sequence[ParsedDelivery]
) -> list[ParsedDelivery]:
    try:
        drafts = (draft for reading in readings for draft in reading.drafts)
        valid = list(validate_and_withdraw(ctx.store, ctx.project, drafts, ctx.validate))
        with_incidents = incidents.assign_to_incidents(ctx.view(), valid)
        intake.store_in_batches(ctx.store, ctx.project, with_incidents, ctx.clock)
    except (InputError, ValueError) as error:
        if len(readings) > 1:  # Find the one at fault, so that it holds up no other.
            return [one for reading in readings for one in _record_deliveries(ctx, [reading])]
        return [
            ParsedDelivery(delivery=readings[0].delivery, fate="failed", reason=f"{error!s:.300}")
        ]
    return [reading.but(drafts=()) for reading in readings]


def _require_inbox_access(ctx: MemoryContext) -> None:
    ctx.require_write()
    ctx.require_full_access("working on deliveries")
