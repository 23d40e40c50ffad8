"""Drafts of each kind, one small story, and short ways to read a memory."""

import hashlib
import json
from types import SimpleNamespace

from fourfold import Draft


def _drafting(domain, kind):
    def draft(content, ref=None, at=None, **fields):
        return Draft(domain=domain, kind=kind, content=content, ref=ref, at=at, **fields)

    return draft


requirement = _drafting("requirements", "requirement")
feedback = _drafting("requirements", "feedback")
decision = _drafting("architecture", "decision")
fact = _drafting("architecture", "fact")
commit = _drafting("code", "commit")
module = _drafting("code", "module")
review = _drafting("code", "review")
config = _drafting("infrastructure", "config")
deploy = _drafting("infrastructure", "deploy")
incident = _drafting("infrastructure", "incident")


def sha(word):
    return hashlib.sha256(word.encode()).hexdigest()[:40]


NEED = requirement("Borrowers can renew a loan online.", "LIB-1", "2025-01-10")
CHOICE = decision("Keep loans in a single SQLite ledger, for LIB-1.", "ADR-1", "2025-02-10")
CHANGE = commit("Add the ledger writer for ADR-1", sha("writer"), "2025-03-10")
OUTAGE = incident(
    "Kiosks froze at term start: the lock of ADR-1 starved writers.",
    "INC-1",
    "2025-04-10",
    attributes={"severity": "sev1"},
)
SUCCESSOR = decision("Move circulation to Postgres. Supersedes ADR-1.", "ADR-2", "2025-05-10")
WITHDRAWAL = feedback("We are dropping LIB-1.", "FB-1", "2025-06-10")

CEILING = config(
    "The catalogue gateway is limited to 200 requests per second.", "CFG-1", "2025-02-01"
)
DEMAND = requirement(
    "The catalogue gateway must handle 900 requests per second. See CFG-1.", "LIB-2", "2025-03-01"
)


def edited(draft, **fields):
    return Draft.model_validate(draft.model_dump() | fields)


def add(memory, *drafts):
    """The id of the last."""
    return [memory.add(draft).note.id for draft in drafts][-1]


def story(memory):
    drafts = {"need": NEED, "choice": CHOICE, "change": CHANGE, "outage": OUTAGE}
    return SimpleNamespace(**{name: add(memory, draft) for name, draft in drafts.items()})


def get(memory, name, **options):
    return memory.get([name], **options)[0]


def ids(answer):
    return [note.id for note in answer.notes]


def between(memory, a, b):
    """The type and state of each link between two notes."""
    ends = {get(memory, a).id, get(memory, b).id}
    return {(link.type, link.state) for link in get(memory, a).links if link.ends == ends}


def raised(memory, state="open", **options):
    return sorted(finding.type for finding in memory.findings(state, **options))


def spelled(*replies):
    """Everything that the replies say, for tests of what must not be in them."""
    return json.dumps(replies, default=lambda reply: reply.model_dump(mode="json"))


def write_lines(file, records):
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file
