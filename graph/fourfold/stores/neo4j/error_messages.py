"""Turns the driver's errors into messages that say what to do."""

import ssl
from collections.abc import Iterator

from neo4j import exceptions

from fourfold.stores.neo4j.address import Address

#: Dynamic labels and relationship types came in 5.26; vector indexes are older.
OLDEST_RELEASE = (5, 26)
TOO_OLD = (
    "is too old for Fourfold's vector indexes and queries: "
    f"upgrade to Neo4j {OLDEST_RELEASE[0]}.{OLDEST_RELEASE[1]} or later"
)

_READ_ONLY = "is read-only: check its settings, and that its disk is not full"
_BY_CODE = {
    "Unauthorized": "refused the user or the password: "
    "check FOURFOLD_NEO4J_USER and FOURFOLD_NEO4J_PASSWORD",
    "AuthenticationRateLimit": "has been sent a wrong password too often: "
    "check FOURFOLD_NEO4J_PASSWORD, and wait a few seconds",
    "CredentialsExpired": "wants this user's password changed: do that in Neo4j Browser first",
    "DatabaseNotFound": "has no such database: check FOURFOLD_NEO4J_DATABASE",
    "WriteOnReadOnlyAccessDatabase": _READ_ONLY,
    "AccessMode": _READ_ONLY,
    "ForbiddenOnReadOnlyDatabase": _READ_ONLY,
    "TransactionLogError": "cannot write its log: check that its disk is not full",
    "Forbidden": "does not allow that: the user must read, write, and create indexes, "
    "constraints and labels",
}


def describe(address: Address, error: Exception) -> str:
    return f"Neo4j at {address} {_advice(error)}"


def _advice(error: Exception) -> str:
    if isinstance(error, exceptions.Neo4jError):
        name = (error.code or "").rpartition(".")[2]
        return _BY_CODE.get(name, f"failed: {error.message} ({error.code})")
    if isinstance(error, exceptions.IncompleteCommit):
        return "went away during a write, which may or may not have been stored: write it again"
    causes = list(_causes(error))
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return (
            "has a certificate that is not trusted for that host: "
            "name its authority in FOURFOLD_NEO4J_CA_FILE"
        )
    # Our options are fixed, so the driver refuses one only when the server's protocol lacks it.
    if any(isinstance(cause, exceptions.ConfigurationError) for cause in causes):
        return TOO_OLD
    return (
        "cannot be reached: check that it is running, that this is its Bolt port, "
        "and that the URL has +s if and only if it uses TLS"
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error's causes, which the driver wraps once for each address and each router."""
    while error:
        yield error
        if isinstance(error, BaseExceptionGroup):
            for member in error.exceptions:
                yield from _causes(member)
        error = error.__cause__
