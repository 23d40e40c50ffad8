"""`fourfold demo`: plays a short example story."""

from typing import TYPE_CHECKING

from fourfold_services.cli.options import AsJson

if TYPE_CHECKING:
    from fourfold_services.runtime.project import ProjectContext


def demo(project: "ProjectContext", as_json: AsJson = False) -> None:
    """Play a short example story through the four MCP servers, and see the guard stop an edit.

    It uses a temporary store, which it then deletes. With --json it prints each call and its reply
    on one line.
    """
    import anyio

    from fourfold_services.cli import terminal
    from fourfold_services.cli.views import demo_view
    from fourfold_services.demo.player import PlayedStep, play

    def show_step(step: PlayedStep) -> None:
        if as_json:
            terminal.show_json([step.model_dump(exclude={"notes"})])
        else:
            terminal.show(*demo_view.step(step))

    terminal.notify(*anyio.run(play, project.settings.model, show_step))
