"""A small lending library's memory, and the real app in front of it."""

from contextlib import contextmanager
from dataclasses import dataclass

from starlette.applications import Starlette
from starlette.testclient import TestClient

from fourfold.admin.hosting import Host
from fourfold.model.access import Access
from fourfold.model.captures import Atom
from fourfold.schema import link_building
from fourfold.stores.records import Change, Job, Lease
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from fourfold_services.server.authentication import Authenticator
from fourfold_services.server.owner_keys import OwnerKeys
from tests.library import notes
from tests.library.notes import add, decision, deploy, edited, get, incident, requirement

URL = "http://localhost:8000"

OUTAGE = edited(notes.OUTAGE, attributes={"severity": "sev1", "service": "kiosk"})
RELEASE = deploy(
    "Release 4 goes out",
    "REL-4",
    "2025-03-20",
    attributes={"service": "kiosk", "commits": [notes.sha("writer")]},
)
UNASKED = decision("Print spine labels with a thermal printer.", "ADR-9", "2025-01-05")
UNMET = requirement("Overdue fines are waived for children.", "LIB-7", "2025-01-20")
FLOOD = incident("Water leaked onto rack B.", "INC-2", "2025-05-02", attributes={"service": "hall"})


@dataclass
class Served:
    provider: MemoryProvider
    app: Starlette
    key: str
    """That of the address which `fourfold ui` prints."""

    @property
    def memory(self):
        return self.provider.memory(create=True)

    def token(self, name="ann", **access):
        return Host(self.memory).create(name, Access(**access), None)[1]

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return TestClient(self.app, URL, headers=headers)


@contextmanager
def serving(store):
    provider = MemoryProvider(ProjectContext.find(store=str(store), author="ann"))
    keys = OwnerKeys()
    yield Served(
        provider,
        build_app(provider, ["all"], authenticator=Authenticator(provider, keys)),
        keys.printed,
    )
    if store.exists():
        provider.memory().close()


def fill(memory):
    story = (notes.NEED, notes.CHOICE, notes.CHANGE, RELEASE, OUTAGE, notes.CEILING, notes.DEMAND)
    add(memory, *story, UNASKED, UNMET, FLOOD)


def propose(memory, source, target, confidence=0.4, state="proposed", origin="llm"):
    """A doubtful link, as a judge leaves one. Words alone make too few to test with."""
    ends = link_building.default_link_ends(get(memory, source), get(memory, target))
    link = link_building.make_link(ends, "they sound alike", origin, confidence, state)
    memory._store.commit(memory._project, Change(links=[link]))
    return link


def suggest(memory, text):
    return memory.capture(text, [Atom(content=text, suggested=True)]).notes[0].id


def fail_a_job(memory, error):
    job, store = Job(get(memory, "ADR-1").id, "embed"), memory._store
    store.commit(memory._project, Change(lease=Lease("test", 60), claimed=[job]))
    store.release(memory._project, "test", [job], error, delay=600)
