"""Loads the readers of other packages, from the entry point group `fourfold.readers`."""

from dataclasses import dataclass, field, replace
from importlib.metadata import EntryPoint, entry_points
from pathlib import PurePosixPath

from fourfold.errors import InputError
from fourfold.model.drafts import Draft
from fourfold_services.sources.files import Reader, Reading, SourceFile

GROUP = "fourfold.readers"


class BrokenReaderError(InputError):
    """A plugin failed through no fault of the file. Its notice is in `Plugins.faults`."""


@dataclass
class Plugins:
    readers: list[Reader] = field(default_factory=list)
    installed: list[str] = field(default_factory=list)
    """The name and version of each plugin, whether or not it works."""
    faults: dict[str, str] = field(default_factory=dict)
    """One notice for each plugin that failed, by its name."""

    def add(self, point: EntryPoint) -> None:
        self.installed.append(f"{point.name} {point.dist.version if point.dist else ''}")
        try:
            reader = point.load()
            if not isinstance(reader, Reader):
                raise TypeError(f"{point.value} is not a Reader")
        except (Exception, SystemExit) as error:
            self._record_fault(point.name, "could not be loaded", error)
        else:
            self.readers.append(self._catch_failures(point.name, reader))

    def _catch_failures(self, name: str, reader: Reader) -> Reader:
        """Wrap a reader so that its failures become a notice, and do not stop the ingest."""

        def accepts(path: PurePosixPath) -> bool:
            try:
                return reader.accepts(path)
            except Exception as error:
                self._record_fault(name, f"failed on {path}", error)
                return False

        def read(file: SourceFile) -> Reading:
            try:
                reading = reader.read(file)
                return replace(reading, drafts=[Draft.model_validate(d) for d in reading.drafts])
            except InputError:
                raise
            except Exception as error:
                self._record_fault(name, f"failed on {file.path}", error)
                raise BrokenReaderError(name) from error

        return replace(reader, accepts=accepts, read=read)

    def _record_fault(self, name: str, what: str, error: BaseException) -> None:
        self.faults.setdefault(
            name, f"The reader {name} {what} ({error!r:.200}). Its notes stay as they were."
        )


def load() -> Plugins:
    plugins = Plugins()
    for point in sorted(entry_points(group=GROUP), key=lambda point: point.name):
        plugins.add(point)
    return plugins
