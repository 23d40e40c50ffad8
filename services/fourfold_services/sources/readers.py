"""The one table of file readers."""

from pathlib import PurePosixPath

from fourfold_services.sources.code import modules
from fourfold_services.sources.documents import genres, markup
from fourfold_services.sources.files import Reader, Reading, SourceFile

#: Raise this when a reader would make other notes of the same file: every file is then read again.
EDITION = 1

#: A file goes to the first reader that makes notes of it. Files are also recorded in this order,
#: so that the few documents can answer questions before the many modules are embedded.
READERS = (
    Reader("documents", markup.is_document, genres.read),
    Reader("source files", modules.may_be_source, modules.read),
)


def first_reader(path: PurePosixPath) -> Reader | None:
    return next((reader for reader in READERS if reader.accepts(path)), None)


def read(file: SourceFile) -> Reading:
    refusals = []
    for reader in READERS:
        if reader.accepts(file.path):
            reading = reader.read(file)
            if reading.drafts:
                return reading
            refusals.append(reading)
    return refusals[0] if refusals else Reading()
