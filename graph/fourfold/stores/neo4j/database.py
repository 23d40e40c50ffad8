"""The connection to Neo4j, and transactions on it."""

import re
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

from fourfold.errors import StoreError
from fourfold.stores.neo4j.address import Address
from fourfold.stores.neo4j.error_messages import OLDEST_RELEASE, TOO_OLD, describe
from fourfold.stores.neo4j.statements import Read, joined, with_one_parameter

#: Long enough for TLS and a login across an ocean; short enough to wait for the error.
CONNECT_SECONDS = 5
#: An open store rides out a cluster's election or a quick restart. The driver's pauses double from
#: 1 s, so it gives up after about 15 s. One `add` can wait that twice, and a client waits 60 s.
RETRY_SECONDS = 10
#: Frees a project's lock from a process that froze while holding it. 500 notes take 1 to 5 s.
WRITE_SECONDS = 600
#: A server that has just started plans the largest statement in a few seconds.
_PLANNING_SECONDS = 30

Rows = list[neo4j.Record]
T = TypeVar("T")


class Run(Protocol):
    """Runs one statement."""

    def __call__(self, query: str, /, **parameters: object) -> Rows: ...


class Database:
    """Transactions are routed, retried and chained by bookmarks.

    A process's bookmarks cover only what it has seen. In a cluster, only the leader is sure to have
    what another process has just written, so each read goes to it or takes its bookmark first.
    """

    def __init__(self, address: Address, name: str | None, ca_file: str | None) -> None:
        self.address = address
        self._name = name
        self._clustered = False
        self._first_runs: dict[str, threading.Event] = {}
        with self._translate_errors():
            self._driver = _driver(address, ca_file)
        try:
            self._check_server()
        except BaseException:
            self.close()
            raise

    def read(self, query: str, /, **parameters: object) -> Rows:
        """Run one statement. In a cluster it goes to the leader, as fetching a bookmark would have
        to.
        """
        return self._query(query, parameters, on_leader=self._clustered)

    def search(self, query: str, /, **parameters: object) -> Rows:
        """Run one expensive statement, which any member of a cluster may answer."""
        if self._clustered:
            self.read("RETURN 1")
        return self._query(with_one_parameter(query), {"all": parameters}, on_leader=False)

    def collect(self, query: str, each: Sequence[object], /, **parameters: object) -> list[Any]:
        """Run a query over `$each` that returns one list. If `each` is empty, nothing is sent."""
        return self.read(query, each=each, **parameters)[0][0] if each else []

    def get(self, read: Read[T]) -> T:
        """Run one read. If it is over an empty `$each`, nothing is sent."""
        if read.parameters.get("each") == []:
            return read.parse([])
        found: T = self.get_together(read)[0]
        return found

    def get_together(self, *reads: Read[object]) -> list[Any]:
        """Run reads in order, in one round trip."""
        statement, parameters = joined(reads)
        [row] = self.read(statement, all=parameters)
        return [read.parse(found) for read, found in zip(reads, row, strict=True)]

    def write(self, statement: str, /, **parameters: object) -> Rows:
        """Run one statement as a transaction, in one round trip.

        If the reply is lost, it is sent again, so it must be safe to run twice.
        """
        self._plan_in_turn(statement, parameters)
        return self._query(statement, parameters, on_leader=True, seconds=WRITE_SECONDS)

    def writing(self, work: Callable[[Run], T]) -> T:
        """Run `work` in a write transaction. It may be retried, so it must do nothing else."""

        @neo4j.unit_of_work(timeout=WRITE_SECONDS)
        def attempt(tx: neo4j.ManagedTransaction) -> T:
            return work(_runner(tx))

        with self._session() as session:
            return session.execute_write(attempt)

    def define(self, statement: str, /, **parameters: object) -> Rows:
        """Change the schema, as another process may be doing too."""
        try:
            return self.writing(lambda run: run(statement, **parameters))
        except StoreError as error:
            if not str(getattr(error.__cause__, "code", "")).endswith("AlreadyExists"):
                raise
            return []

    def close(self) -> None:
        self._driver.close()

    def _query(
        self,
        query: str,
        parameters: dict[str, object],
        *,
        on_leader: bool,
        seconds: float | None = None,
    ) -> Rows:
        """Run a statement in one round trip. If that fails, use a managed transaction, which
        retries.
        """
        mode = neo4j.WRITE_ACCESS if on_leader else neo4j.READ_ACCESS
        statement = neo4j.Query(_dialect(query), timeout=seconds)
        try:
            with self._planned_once(query), self._session(mode) as session:
                return list(session.run(statement, parameters))
        except StoreError as error:
            cause = error.__cause__
            if not (isinstance(cause, DriverError | Neo4jError) and cause.is_retryable()):
                raise
        # The server may have restarted, and lost its plans.
        self._first_runs = {}
        route = neo4j.RoutingControl.WRITE if on_leader else neo4j.RoutingControl.READ
        with self._translate_errors():
            found = self._driver.execute_query(statement, parameters, route, self._name)
        return found.records

    def _plan_in_turn(self, statement: str, parameters: dict[str, object]) -> None:
        """Have a write planned under a lock, so that other processes wait and then find its plan.

        The lock is another transaction's: a plan made in one that has written is kept apart.
        """

        def plan(run: Run) -> None:
            run("MATCH (s:Fourfold) SET s.version = s.version")
            self._query(f"EXPLAIN {statement}", parameters, on_leader=True)

        if statement not in self._first_runs:
            with self._planned_once(statement):
                self.writing(plan)

    @contextmanager
    def _planned_once(self, query: str) -> Iterator[None]:
        """Let one thread run a statement first. Neo4j plans it for each that asks before it has a
        plan, and dozens at once keep it too busy to accept connections.
        """
        own = threading.Event()
        first = self._first_runs.setdefault(query, own)
        if first is not own:
            first.wait(_PLANNING_SECONDS)
        try:
            yield
        finally:
            own.set()

    def _check_server(self) -> None:
        """Check the server's release and edition, without retries, so a wrong setting shows at
        once.
        """
        with self._session() as session:
            # Naming the user's home database saves each later transaction from asking for it.
            summary = session.run("RETURN 1").consume()
        self._name = summary.database
        release = tuple(map(int, re.findall(r"\d+", summary.server.agent)[1:3]))
        if release < OLDEST_RELEASE:
            raise StoreError(f"{summary.server.agent} at {self.address} {TOO_OLD}")
        if self.address.scheme.startswith("neo4j"):
            # Any other edition may gain members while this process runs.
            editions = self.read("CALL dbms.components() YIELD edition")
            self._clustered = all(edition != "community" for (edition,) in editions)

    @contextmanager
    def _session(self, mode: str = neo4j.WRITE_ACCESS) -> Iterator[neo4j.Session]:
        bookmarks = self._driver.execute_query_bookmark_manager
        with (
            self._translate_errors(),
            self._driver.session(
                database=self._name, bookmark_manager=bookmarks, default_access_mode=mode
            ) as session,
        ):
            yield session

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (DriverError, Neo4jError) as error:
            raise StoreError(describe(self.address, error)) from error


def _driver(address: Address, ca_file: str | None) -> neo4j.Driver:
    url = str(address)
    tls: Mapping[str, Any] = {}
    if ca_file:
        # The driver takes an authority only with a scheme that says nothing of TLS.
        url = f"{address.scheme}://{address.host}:{address.port}"
        try:
            tls = {"ssl_context": ssl.create_default_context(cafile=ca_file)}
        except OSError:
            raise StoreError(
                f"{ca_file}: no PEM certificate can be read from it; check FOURFOLD_NEO4J_CA_FILE"
            ) from None
    return neo4j.GraphDatabase.driver(
        url,
        auth=(address.user, address.password) if address.password else None,
        connection_timeout=CONNECT_SECONDS,
        connection_acquisition_timeout=CONNECT_SECONDS,
        max_transaction_retry_time=RETRY_SECONDS,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
        **tls,
    )


def _runner(tx: neo4j.ManagedTransaction) -> Run:
    return lambda query, /, **parameters: list(tx.run(_dialect(query), parameters))


def _dialect(query: str) -> str:
    """Ask for Cypher 5. Later releases may default to Cypher 25, which 5.26 does not have."""
    return f"CYPHER 5 {query}"
