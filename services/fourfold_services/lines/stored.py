"""Asks the memory about the commits and files that were read in the checkout."""

from collections.abc import Collection, Iterable
from pathlib import Path

from fourfold.memory import MemoryAPI
from fourfold.memory.context import When
from fourfold.model.backgrounds import MAX_SOURCES, Background, Source
from fourfold.model.vocabulary import Layer
from fourfold_services.git.commands import output_or_none


def look_up(
    memory: MemoryAPI,
    root: Path,
    sources: Iterable[Source],
    *,
    depth: int,
    layers: Collection[Layer] = (),
    as_of: When = None,
    shared: bool = False,
) -> dict[str, Background]:
    """Return, by sha or path, the background of those sources whose words may be shown."""
    wanted = list({source.name: source for source in sources}.values())[:MAX_SOURCES]
    if not wanted:
        return {}
    found = memory.backgrounds(wanted, depth=depth, layers=layers, as_of=as_of, shared=shared)
    return {
        source.name: background
        for source, background in zip(wanted, found, strict=True)
        if background.state != "withheld"
        and not (background.state == "perhaps_purged" and _was_purged(memory, root, source.name))
    }


def _was_purged(memory: MemoryAPI, root: Path, path: str) -> bool:
    """Look for the file's purge under its former paths, since a note's id comes from the first."""
    listed = output_or_none(root, "log", "--follow", "-z", "--format=", "--name-only", "--", path)
    former = {name.strip("\n") for name in (listed or "").split("\0")} - {path, ""}
    sources = [Source(kind="file", name=name) for name in former]
    return any(found.state == "withheld" for found in memory.backgrounds(sources, depth=0))
