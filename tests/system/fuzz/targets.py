"""Each parser, as a function that feeds it one changed sample. It may refuse, and that is all."""

import json
import signal
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from pydantic import ValidationError

from fourfold import Draft, InputError
from fourfold.text import quantities, secrets
from fourfold.writing.validation import validate_draft
from fourfold_services.clients.files import ConfigFile
from fourfold_services.hooks import extract
from fourfold_services.hooks.transcripts import Transcript
from fourfold_services.ingest import importers
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources import readers
from fourfold_services.sources.files import SourceFile, decode
from fourfold_services.sources.git import messages
from fourfold_services.sources.measures import Ownership
from fourfold_services.sources.reports import codeowners
from fourfold_services.webhooks import worker
from tests.services.sources.reading import COMMITTED
from tests.services.webhooks import sending
from tests.system.fuzz import mutation, samples

#: Of the processor's time, which a busy machine does not stretch. A good input takes a hundredth.
SECONDS = 3


class Runaway(BaseException):
    """No handler in the product may catch it."""


@contextmanager
def limited():
    def stop(*_):
        raise Runaway

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
    try:
        with suppress(InputError):
            yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def written(name, text):
    Path(name).write_bytes(text.encode(errors="surrogatepass"))
    return Path(name)


def read(path, text, vault=None):
    data = text.encode()
    file = SourceFile(PurePosixPath(path), decode(data), COMMITTED, data=data, vault=vault)
    return readers.read(file)


def _file(path, bench, chance):
    change = mutation.lines if path.endswith(".json") else mutation.text
    vault = chance.choice([None, {"kiln": "Kiln.md"}]) if path.endswith(".md") else None
    with suppress(ValidationError):  # Ingest reports it as it does an InputError.
        reading = read(path, change(samples.FILES[path], chance), vault)
        for draft in reading.drafts[:20]:
            validate_draft(draft)
        if isinstance(reading.measure, Ownership):
            codeowners.owner_lookup(reading.measure)("docs/a/b.md")


def _message(bench, chance):
    messages.revert_citations(messages.parse(mutation.text(samples.MESSAGE, chance)), "shop")


def _secrets(bench, chance):
    secrets.mask(mutation.text(samples.SECRETS, chance))


def _quantities(bench, chance):
    quantities.quantities(mutation.text(samples.PROSE, chance))


def _note(bench, chance):
    domain, kind = chance.choice(
        [("requirements", None), ("requirements", "feedback"), ("architecture", None)]
    )
    content = mutation.text(samples.PROSE, chance)[: mutation.PUMPED // 2] + "."
    _done(bench.fresh().add(Draft(domain=domain, kind=kind, content=content)).notices)


def _question(bench, chance):
    question = mutation.text(samples.QUESTION, chance)[:10_000]
    chance.choice([bench.story.traverse, bench.story.search, bench.story.context])(question)


def _client_file(name, sample, bench, chance):
    file = ConfigFile(written(name, mutation.text(sample, chance)))
    file.put(("servers", "fourfold", "args"), ["serve"])
    file.remove(("servers", "a"))


def _settings(bench, chance):
    ProjectContext.find(written("fourfold.toml", mutation.text(samples.TOML, chance)).parent)


def _import(sample, bench, chance):
    memory = bench.fresh()
    importers.load(memory, written("in", mutation.lines(sample or bench.export, chance)), None)
    _done(memory.catch_up())
    list(memory.export()), memory.traverse("Why is the ledger locked?")


def _sync(bench, chance):
    name, memory = chance.choice(sorted(bench.pages)), bench.fresh()
    page = mutation.lines(bench.pages[name], chance).encode(errors="replace").decode()
    memory.exchange(bench.pages | {name: page})
    _done(memory.catch_up())


def _transcript(bench, chance):
    file = written("transcript", mutation.lines(samples.TRANSCRIPT, chance))
    for message in Transcript(file).messages():
        list(extract.extract_statements(message.text, message.by))
        extract.named_paths(message.text, Path.cwd())


def _webhook(bench, chance):
    event = chance.choice(samples.EVENTS)
    raw = mutation.lines(json.dumps(event.body), chance)
    raw = (raw if chance.randint(0, 9) else f"payload={quote(raw)}").encode()
    odd = chance.choice(["x-github-event", "x-github-delivery", "ce-type", "ce-time", "accept"])
    headers = {} if chance.randint(0, 4) else {odd: chance.choice(["", "9" * 5_000, "a;b=%"])}
    reply = sending.post("", event, headers, raw=raw, client=bench.http)
    assert reply.status_code in (202, 400), reply.text
    for reading in worker.process_deliveries(bench.served, bench.settings):
        assert "Error(" not in reading.reason, reading.reason
    _done(bench.served.catch_up())


def _done(notices):
    """The pipeline turns an exception into a notice."""
    assert not [notice for notice in notices if "failed for note" in notice]


TARGETS = {
    **{path: partial(_file, path) for path in samples.FILES},
    "commit message": _message,
    "secrets": _secrets,
    "quantities": _quantities,
    "note": _note,
    "question": _question,
    "jsonc": partial(_client_file, "mcp.json", samples.JSONC),
    "toml": partial(_client_file, "config.toml", samples.TOML),
    "settings": _settings,
    "drafts": partial(_import, samples.DRAFTS),
    "export": partial(_import, None),
    "memory server": partial(_import, samples.MEMORY_SERVER),
    "sync": _sync,
    "transcript": _transcript,
    "webhook": _webhook,
}
