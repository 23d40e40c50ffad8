"""Implements the methods of `Memory` for a project's repositories."""

from fourfold.graph import repositories
from fourfold.joining.registering import register
from fourfold.memory.context import MemoryContext
from fourfold.model.repositories import Repository
from fourfold.schema.keys import attribute_key
from fourfold.stores.paging import pages
from fourfold.stores.records import ALL


def list_repositories(ctx: MemoryContext) -> list[Repository]:
    ctx.require_full_access("listing repositories")
    return repositories.read(ctx.store, ctx.project)


def register_repository(ctx: MemoryContext, repository: Repository) -> Repository:
    ctx.require_write()
    ctx.require_full_access("naming a repository")
    return register(ctx.store, ctx.project, repository, ctx.clock())


def merged_commits(ctx: MemoryContext, repo: str) -> dict[str, str]:
    ctx.require_full_access("ingesting")
    key = attribute_key("repo", repo)
    ids = ctx.store.lookup(ctx.view().scope, [key], ALL).get(key, [])
    return {
        version.ref: stamped.entry.id
        for page in pages(ctx.store, ctx.project, ids)
        for stamped in page
        if (version := stamped.entry.latest).ref and version.status != "retired"
        if (version.source, version.repo) == ("git", repo) and not version.strings("branch")
    }
