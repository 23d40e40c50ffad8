"""What a service needs of a store: its tokens, and a memory for each caller."""

import hashlib
import hmac
import re
import secrets
from datetime import datetime

from pydantic import Field

from fourfold.errors import InputError, NotFoundError
from fourfold.memory import Memory, MemoryAPI, context_of, memory_of
from fourfold.model.access import Access
from fourfold.model.records import Record
from fourfold.model.replies import Queue
from fourfold.model.times import Moment
from fourfold.retrieval import details
from fourfold.stores.records import STORE_PROJECT, Change

_KEY = "token "
_TOKEN = re.compile(r"ff_([0-9a-f]{12})_[0-9a-f]{64}")


class Grant(Record):
    """What one token allows. The token itself is not stored."""

    id: str
    name: str
    """The author of the notes that the token writes, and the owner of its private ones."""
    project: str
    access: Access = Field(default_factory=Access)
    created: Moment
    expires: Moment | None = None
    revoked: Moment | None = None


class _StoredGrant(Grant):
    hash: str
    """A plain SHA-256: 256 random bits need no slow hash."""

    @property
    def grant(self) -> Grant:
        return Grant(**{name: getattr(self, name) for name in Grant.model_fields})


class Host:
    """Manages a store's tokens. It has full access, so it is never handed to a caller."""

    def __init__(self, memory: MemoryAPI) -> None:
        self._context = context_of(memory)
        self._store = self._context.store

    def projects(self) -> list[MemoryAPI]:
        """Return a memory for the server's own project, and for each other that a token is bound
        to.
        """
        others = {grant.project for grant in self.grants()} - {self._context.project}
        return [*map(memory_of, [self._context, *map(self._context.for_project, sorted(others))])]

    def own(self, repo: str | None) -> Memory:
        """Return a memory for the user who runs the server, which sees only their own private
        notes.
        """
        context = self._context.for_caller(self._context.viewer, Access(), repo)
        context.personal_store = self._context.personal_store
        return memory_of(context)

    def anonymous(self, repo: str | None) -> Memory:
        """Return a memory for a caller of a server that asks for no token. It sees shared notes
        only.
        """
        return memory_of(self._context.for_caller(None, Access(), repo))

    def for_token(self, grant: Grant, repo: str | None) -> Memory:
        """Return a memory that can do what a token's grant allows."""
        context = self._context.for_project(grant.project)
        return memory_of(context.for_caller(grant.name, grant.access, repo))

    def create(self, name: str, access: Access, expires: datetime | None) -> tuple[Grant, str]:
        """Create a token. Return its grant and the token itself, which cannot be read later."""
        if not name.strip():
            raise InputError("a token's name must not be blank")
        id = secrets.token_hex(6)
        token = f"ff_{id}_{secrets.token_hex(32)}"
        stored = _StoredGrant(
            id=id,
            name=name.strip(),
            project=self._context.project,
            access=access,
            created=self._context.clock(),
            expires=expires,
            hash=_hash(token),
        )
        self._save(stored)
        return stored.grant, token

    def grants(self) -> list[Grant]:
        """List the grants of every project, oldest first.

        Revoked ones are kept, so that a service that has ever had a token goes on requiring one.
        """
        return sorted((stored.grant for stored in self._read("")), key=lambda g: (g.created, g.id))

    def revoke(self, id_or_name: str) -> list[Grant]:
        """Revoke one token by its id, or all of this project's tokens that have a name."""
        found = [
            stored.but(revoked=stored.revoked or self._context.clock())
            for stored in self._read("")
            if stored.id == id_or_name
            or (stored.name, stored.project) == (id_or_name, self._context.project)
        ]
        if not found:
            raise NotFoundError("no token has that id or name: see `fourfold token list`")
        self._save(*found)
        return [stored.grant for stored in found]

    def verify(self, token: str) -> Grant | None:
        """Return a token's grant, or None if it is unknown, expired or revoked."""
        shape = _TOKEN.fullmatch(token)
        for stored in self._read(shape[1]) if shape else ():
            expired = stored.expires is not None and stored.expires < self._context.clock()
            if hmac.compare_digest(stored.hash, _hash(token)) and not (stored.revoked or expired):
                return stored.grant
        return None

    def _read(self, id: str) -> list[_StoredGrant]:
        return [
            *map(
                _StoredGrant.model_validate_json,
                self._store.state(STORE_PROJECT, _KEY + id).values(),
            )
        ]

    def _save(self, *tokens: _StoredGrant) -> None:
        state: dict[str, str | None] = {_KEY + one.id: one.model_dump_json() for one in tokens}
        self._store.commit(STORE_PROJECT, Change(state=state))


def queues(memory: MemoryAPI) -> tuple[Queue, ...]:
    """Count the queued jobs as `status` does, without also counting every note and link."""
    return details.queues(context_of(memory).view())


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
