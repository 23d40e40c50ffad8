"""The one table of file readers."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from fourfold.text.encodings import decoded
from fourfold_services.sources.code import modules
from fourfold_services.sources.config import compose, kubernetes, terraform, workflows
from fourfold_services.sources.documents import genres, markup
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.notes import conventions, vault
from fourfold_services.sources.reports import codeowners, coverage, elements, junit
from fourfold_services.sources.requirements import doorstop, dumps, features, sheets, strictdoc

#: Raise this when a reader would make other notes of the same file: every file is then read again.
EDITION = 4

OTHER_YAML = "YAML that is no Compose, Kubernetes, CI or Doorstop file"


def _is_yaml(path: PurePosixPath) -> bool:
    return path.suffix.lower() in (".yml", ".yaml")


def _is_document(path: PurePosixPath) -> bool:
    return markup.is_document(path) and not conventions.accepts(path)


REPORTS = (
    Reader("reports", elements.accepts, junit.read, exported=True),
    Reader("reports", elements.accepts, coverage.read_cobertura, exported=True),
    Reader("reports", coverage.accepts_lcov, coverage.read_lcov, exported=True),
)

#: A file goes to the first reader that knows it. Files are also recorded in this order, so that
#: the few documents can answer questions before the many modules are embedded, and so that a
#: module has its coverage and owners from the start.
READERS = (
    Reader("documents", conventions.accepts, conventions.read),
    Reader("documents", vault.accepts, vault.read),
    Reader("documents", _is_document, genres.read),
    Reader("requirements", features.accepts, features.read),
    Reader("requirements", strictdoc.accepts, strictdoc.read),
    Reader("requirements", sheets.accepts, sheets.read, exported=True),
    *REPORTS,
    Reader("reports", codeowners.accepts, codeowners.read),
    Reader("configuration", terraform.accepts, terraform.read),
    Reader("configuration", _is_yaml, workflows.read),
    Reader("configuration", _is_yaml, kubernetes.read),
    Reader("configuration", _is_yaml, compose.read),
    Reader("configuration", _is_yaml, doorstop.read),
    Reader("configuration", _is_yaml, lambda file: Reading(passed_over=OTHER_YAML)),
    Reader("tickets", dumps.accepts, dumps.read, exported=True),
    Reader("source files", modules.may_be_source, modules.read),
)


def first_reader(path: PurePosixPath, readers: Sequence[Reader] = READERS) -> Reader | None:
    return next((reader for reader in readers if reader.accepts(path)), None)


def read(file: SourceFile, readers: Sequence[Reader] = READERS) -> Reading:
    reading = _first_reading(file, readers)
    if file.text.strip("\0") and (notice := decoded(file.data).notice):
        return replace(reading, doubts=[notice, *reading.doubts])
    return reading


def _first_reading(file: SourceFile, readers: Sequence[Reader]) -> Reading:
    """Failing notes, the first reason that is more than "not mine"."""
    refusals = []
    for reader in readers:
        if reader.accepts(file.path):
            reading = reader.read(file)
            if reading.drafts or reading.measure:
                return reading
            refusals += [reading] if reading.passed_over else []
    refusals.sort(key=lambda refusal: refusal.passed_over == elements.OTHER_XML)
    return refusals[0] if refusals else Reading(passed_over="nothing that its reader knows")


def reads_data(path: PurePosixPath) -> bool:
    """Tests keep files of these types as input, which say nothing of the project."""
    return _is_yaml(path) or any(r.exported and r.accepts(path) for r in READERS)
