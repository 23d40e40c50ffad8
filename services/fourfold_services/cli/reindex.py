"""`fourfold reindex`: computes every vector again."""

from typing import TYPE_CHECKING

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def reindex(project: "ProjectContext", as_json: AsJson = False) -> None:
    """Compute every vector again, or change the embedding model.

    With --model, it changes the project to that model. Notes, links and verdicts stay.
    """
    from fourfold_services.cli import terminal

    resume = "the next ingest, or a running server, does the rest"
    with project.open() as memory, terminal.progress(resume) as progress:
        notices = memory.reindex(progress=progress)
        model = memory.status().model
    if as_json:
        terminal.show_json([{"model": model, "notices": notices}])
    else:
        terminal.show(terminal.line(f"The vectors are now those of {model}."))
    terminal.notify(*notices)
