"""Finds the sources that `fourfold pull` can use, without importing any until one is needed.

A source's module defines `SOURCE`: a class that takes a `SourceContext` and has the members
of `pull.Source`. To add a built-in one, add its module to `SOURCE_MODULES`. Another package adds
one with an entry point, such as `wiki = "my_package.wiki:SOURCE"` in the group `fourfold.sources`.
"""

from collections.abc import Callable
from importlib.metadata import EntryPoint, entry_points

from fourfold.errors import InputError
from fourfold_services.sources.pull import Source, SourceContext

ENTRY_POINT_GROUP = "fourfold.sources"

#: Modules of this package. The last part of a module's name is the name of its source.
SOURCE_MODULES: tuple[str, ...] = ("trackers.github", "trackers.gitlab", "trackers.jira")


def find_source(name: str) -> Callable[[SourceContext], Source]:
    """Import the class of a source.

    Args:
        name: The name of a built-in source or of an entry point. An entry point comes first.

    Returns:
        What to call to create the source.

    Raises:
        InputError: No source has this name, or it cannot be imported.
    """
    known = _entry_points()
    if name not in known:
        raise InputError(f"{name!r} is not a source: use {', '.join(sorted(known))}")
    try:
        source_class: Callable[[SourceContext], Source] = known[name].load()
    except (Exception, SystemExit) as error:
        raise InputError(f"the source {name} could not be loaded ({error!r:.200})") from error
    return source_class


def _entry_points() -> dict[str, EntryPoint]:
    builtin = [
        EntryPoint(module.rpartition(".")[2], f"{__package__}.{module}:SOURCE", ENTRY_POINT_GROUP)
        for module in SOURCE_MODULES
    ]
    return {point.name: point for point in (*builtin, *entry_points(group=ENTRY_POINT_GROUP))}
