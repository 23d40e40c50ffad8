"""Lists the built-in file readers, and chooses the reader for a file.

To add a reader, write a module that defines `READER`, a `files.Reader`, and add the module's name
to `READER_MODULES`, above the readers that would take its files. The next ingest reads every file
that it accepts, in existing stores too.
"""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from pathlib import PurePosixPath

from fourfold.text.encodings import decode_text
from fourfold_services.sources.files import Reader, Reading, SourceFile
from fourfold_services.sources.reports.xml_reports import OTHER_XML

#: Modules of this package. A file goes to the first reader that makes notes from it. Files are also
#: recorded in this order, so that the few documents can answer questions before the many source
#: files are embedded, and so that a source file has its coverage and owners from the start.
READER_MODULES = (
    "notes.conventions",
    "notes.vault",
    "documents.genres",
    "requirements.features",
    "requirements.strictdoc",
    "requirements.sheets",
    "reports.junit",
    "reports.coverage",
    "reports.codeowners",
    "config.terraform",
    "config.workflows",
    "config.kubernetes",
    "config.compose",
    "requirements.doorstop",
    "requirements.dumps",
    "config.setting_files",
    "code.modules",
)


def builtin_readers() -> dict[str, Reader]:
    """Return each built-in reader by the name of its module, in the order that they are tried."""
    return {name: import_module(f"{__package__}.{name}").READER for name in READER_MODULES}


def first_reader(path: PurePosixPath, readers: Iterable[Reader]) -> Reader | None:
    return next((reader for reader in readers if reader.accepts(path)), None)


def read(file: SourceFile, readers: Iterable[Reader] | None = None) -> Reading:
    """Read a file with the first reader that makes something of it.

    Args:
        file: The file to read.
        readers: The readers to try, in order. By default, the built-in ones.

    Returns:
        That reader's result. If there is no such reader, the reason for skipping the file.

    Raises:
        InputError: A reader recognised the file and found it invalid.
    """
    reading = _first_reading(file, builtin_readers().values() if readers is None else readers)
    if file.text.strip("\0") and (notice := decode_text(file.data).notice):
        return replace(reading, doubts=[notice, *reading.doubts])
    return reading


def _first_reading(file: SourceFile, readers: Iterable[Reader]) -> Reading:
    refusals = []
    for reader in readers:
        if reader.accepts(file.path):
            reading = reader.read(file)
            if reading.drafts or reading.measure:
                return reading
            refusals += [reading] if reading.passed_over else []
    # Each XML reader gives this reason for the others' files, so any other reason says more.
    refusals.sort(key=lambda refusal: refusal.passed_over == OTHER_XML)
    return refusals[0] if refusals else Reading(passed_over="nothing that a reader recognises")
