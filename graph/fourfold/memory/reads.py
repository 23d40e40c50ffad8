"""Implements the methods of `Memory` for searching for notes and reading them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import get_args

from fourfold.graph.note_names import find_notes, resolve
from fourfold.inference.llm.ledger import Ledger
from fourfold.memory.context import MemoryContext, When
from fourfold.memory.personal import append_personal
from fourfold.model.captures import CaptureScope
from fourfold.model.records import Finding, Revision
from fourfold.model.replies import (
    Answer,
    Brief,
    Detail,
    Health,
    Pack,
    Usage,
)
from fourfold.model.vocabulary import DomainName, FindingState, Layer, LinkType
from fourfold.retrieval import details, listing, pack, pack_sources, search, traversal
from fourfold.retrieval.briefs import brief
from fourfold.retrieval.query import SearchFilters, check_among, check_range
from fourfold.retrieval.who_questions import with_people
from fourfold.schema.keys import attribute_key


def search_notes(
    ctx: MemoryContext,
    query: str,
    domain: DomainName | None,
    *,
    limit: int,
    as_of: When,
    kinds: Collection[str],
    tags: Collection[str],
    repo: str | None,
    path: str | None,
    service: str | None,
    after: When,
    before: When,
) -> Answer:
    repo = ctx.view().repository(repo)
    filters = SearchFilters.checked(domain, kinds, tags, repo, path, service, after, before)
    context = ctx.query_context(as_of)
    answer = search.search(context, query, filters, limit)
    if not (kinds or tags or repo or path or service or after or before):
        domains = [domain] if domain else []
        answer = with_people(context, query, answer, domains, limit)
    for other in ctx.personal_contexts():
        own = search.search(other.query_context(as_of), query, filters, limit)
        answer = append_personal(answer, own, limit)
    return answer


def traverse(
    ctx: MemoryContext,
    question: str | None,
    *,
    start: str | None,
    limit: int,
    depth: int,
    domains: Collection[DomainName],
    layers: Collection[Layer],
    types: Collection[LinkType],
    as_of: When,
) -> Answer:
    options = traversal.TraversalOptions.checked(limit, depth, domains, layers, types)
    context = ctx.query_context(as_of)
    answer = traversal.traverse(context, question, start, options)
    return with_people(context, question or "", answer, domains, limit)


def context_pack(
    ctx: MemoryContext, task: str, *, paths: Sequence[str], budget: int, thread: str | None
) -> Pack:
    check_range("budget", budget, 1, pack.MAX_BUDGET)
    found, notices = [], []
    for target in ctx.with_personal():
        query_context = target.query_context(None)
        if task.strip() or paths:
            found.append(pack_sources.sources_for_task(query_context, task, paths, thread))
        else:
            found.append(
                pack_sources.sources_for_session_start(query_context, target.view(), thread)
            )
        notices += query_context.notices if target is ctx else []
    return pack.pack(found, budget, notices)


def list_notes(
    ctx: MemoryContext,
    domain: DomainName | None,
    *,
    kinds: Collection[str],
    tags: Collection[str],
    subject: str | None,
    scope: CaptureScope | None,
    after: When,
    before: When,
    limit: int,
) -> list[Brief]:
    check_range("limit", limit, 1, listing.MAX_LISTED)
    check_among("scope", [scope] if scope else [], get_args(CaptureScope))
    filters = SearchFilters.checked(domain, kinds, tags, None, None, None, after, before)
    if scope:
        filters = replace(filters, labels=(*filters.labels, attribute_key("scope", scope)))
    found = [
        note
        for target in (ctx, *([] if subject else ctx.personal_contexts()))
        for note in listing.list_notes(target.view(), filters, subject, limit)
    ]
    return [brief(note) for note in sorted(found, key=lambda n: n.at, reverse=True)[:limit]]


def get(ctx: MemoryContext, ids: Iterable[str], *, as_of: When) -> list[Detail]:
    views, found = [target.view(as_of) for target in ctx.with_personal()], []
    for name in ids:
        view = next(
            (v for v in views if len(views) > 1 and find_notes(v, name, ctx.repo)), views[0]
        )
        found.append(details.detail(view, resolve(view, name, ctx.repo)))
    return found


def list_findings(ctx: MemoryContext, state: FindingState | None, *, as_of: When) -> list[Finding]:
    found = [f for f in ctx.view(as_of).findings(None) if state in (None, f.state)]
    return sorted(found, key=lambda finding: finding.since, reverse=True)


def list_revisions(ctx: MemoryContext, note: str | None, *, limit: int) -> list[Revision]:
    view = ctx.view()
    return details.revisions(view, resolve(view, note, ctx.repo) if note else None, limit)


def status(ctx: MemoryContext) -> Health:
    usage = Ledger(ctx.store, ctx.project, ctx.clock).read()
    health = details.health(ctx.view(), ctx.embedder.stored_model())
    spends = (ctx.llm or usage != Usage()) and not ctx.view().scope.partial
    return health.but(llm=usage) if spends else health
