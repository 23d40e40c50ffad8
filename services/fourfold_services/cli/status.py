"""`fourfold status`: prints what the store holds."""

from typing import TYPE_CHECKING

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def status(project: "ProjectContext", as_json: AsJson = False) -> None:
    """Print what the store holds, and what is waiting or has failed.

    It names the store, the project and the embedding model, and counts notes, links, findings, jobs
    and webhook deliveries. It says when each source was last read, and which command would fill
    a domain that is empty. With an LLM it adds the calls, tokens, cost and faults so far.
    """
    from fourfold.errors import AccessError
    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import status_view
    from fourfold_services.format.gaps import empty_domains
    from fourfold_services.ingest import behind
    from fourfold_services.ingest.last_read import last_reads
    from fourfold_services.webhooks.worker import status_rows

    with project.open() as memory:
        health = memory.status()
        try:
            events = status_rows(memory, project.settings)
        except AccessError:
            events = {}
        read = last_reads(memory)
        notices = list(filter(None, [behind(memory, project.root)]))
    empty = empty_domains(health.notes, project.repo)
    if as_json:
        fields = health.model_dump(mode="json") | events
        times = {source: when.isoformat() for source, when in read.items()}
        fields |= {"empty_domains": empty, "last_read": times}
        terminal.show_json([{"store": project.store_name, **fields, "notices": notices}])
    else:
        terminal.show(*status_view.health(health, project.store_name, events, read))
        terminal.show(*status_view.gaps(empty))
    terminal.notify(*notices)
