"""How projects, notes and terms are named in the graph."""

import hashlib
import re
from collections.abc import Iterable

from fourfold.model.vocabulary import DomainName

#: Neo4j refuses an indexed value of over 8 kB, and a character takes up to four bytes.
_INDEXED_CHARACTERS = 400
#: Lucene cuts a token at 255 characters.
_PLAIN_TERM = re.compile(r"[a-z0-9]{1,100}")
#: A journal line's number is padded to this many digits, so that uids sort as the numbers do.
TICK_DIGITS = 15


def _digest(text: str, size: int) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


def uid(project: str, name: str = "") -> str:
    """Return a node's unique key. It begins with the project's hash, so no read can leave a
    project.
    """
    overflow = name[_INDEXED_CHARACTERS:]
    return uid_prefix(project, name) + (_digest(overflow, 16) if overflow else "")


def uid_prefix(project: str, prefix: str) -> str:
    """Return the common start of the uids of all names that begin with `prefix`."""
    return f"{_digest(project, 8)}:{prefix[:_INDEXED_CHARACTERS]}"


def uids(project: str, names: Iterable[str]) -> list[str]:
    return [uid(project, name) for name in dict.fromkeys(names)]


def passage_uid(project: str, note: str, passage: str) -> str:
    return uid(project, f"{note} {passage}")


def journal_uid(project: str, tick: int) -> str:
    return uid(project, f"{tick:0{TICK_DIGITS}d}")


def domain_label(project: str, domain: DomainName) -> str:
    """Return the label of one domain's passages in one project. An index covers one label."""
    return f"Shelf_{_digest(f'{domain} {project}', 8)}"


def vector_property(dimensions: int) -> str:
    """Name the property for vectors of this length, since an index takes only one length."""
    return f"embedding_{dimensions:d}"


def tokens(terms: Iterable[str]) -> list[str]:
    """Encode terms for Lucene, so that none is an operator, and none is split or changed."""
    return [
        term if _PLAIN_TERM.fullmatch(term) else f"_{_digest(term, 8)}" for term in terms if term
    ]
