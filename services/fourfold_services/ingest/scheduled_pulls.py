"""Pulls the sources that the settings list, for the service to repeat."""

from dataclasses import replace
from datetime import timedelta
from logging import getLogger

from fourfold import FourfoldError
from fourfold.memory import MemoryAPI
from fourfold.model import times
from fourfold_services.ingest import pulling
from fourfold_services.ingest.last_read import last_reads
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.sources.pull import Source

_log = getLogger(__name__)


def create_sources(project: ProjectContext) -> list[tuple[str, Source]]:
    """Create each listed source, with its name. Raises InputError if one is not set up."""
    sources = []
    for entry in project.settings.pull:
        name, _, target = entry.partition(" ")
        context = replace(pulling.context_of(project, target.strip()), notify=_log.warning)
        sources.append((name, pulling.create_source(name, context)))
    return sources


def pull_due_sources(memory: MemoryAPI, project: ProjectContext) -> list[str]:
    """Pull each source, unless another process has just done so. Returns notices for the log.

    The sources are created anew, since the provider's program may have renewed its token.
    """
    notices = []
    recent = times.now() - timedelta(minutes=project.settings.pull_minutes / 2)
    for name, source in create_sources(project):
        if last_reads(memory).get(f"{name} {source.target}", recent) > recent:
            continue
        try:
            notices += pulling.pull(memory, name, source).notices
        except FourfoldError as error:
            notices.append(f"The pull of {name} {source.target} failed: {error}")
    return notices
