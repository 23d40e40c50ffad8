"""Plays the demo's story by calling the four MCP servers as an agent would."""

import tempfile
import tomllib
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from mcp import Client
from mcp.types import TextContent
from pydantic import BaseModel

from fourfold import FourfoldError
from fourfold.model.changes import Reason
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold_services.config.settings import Settings
from fourfold_services.demo.editing import StoryEdit, check_edit
from fourfold_services.format.replies import Json, compact_json
from fourfold_services.mcp.server import build_server
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext

#: What the last step has in place of a tool's name.
EDIT = "edit"
_STORY = "story.toml"


class StoryStep(BaseModel):
    say: str = ""
    server: DomainName
    tool: str
    arguments: Json


class PlayedStep(StoryStep):
    reply: Json
    notes: dict[str, Brief]
    """The notes that the story has added so far, by id."""


class Story(BaseModel):
    step: list[StoryStep]
    edit: StoryEdit


def load_story() -> Story:
    """Read the story. A wheel has its file beside this module, and a checkout in `examples/`."""
    packaged = Path(__file__).with_name(_STORY)
    file = packaged if packaged.exists() else Path(__file__).parents[3] / "examples" / _STORY
    return Story.model_validate(tomllib.loads(file.read_text("utf-8")))


async def play(model: str, on_step: Callable[[PlayedStep], None]) -> list[str]:
    """Play the story in a temporary store, and call `on_step` after each step.

    Returns the notices of the replies, each once.
    """
    try:
        return await _play(model, on_step)
    except BaseExceptionGroup as group:
        # Each client's task group wraps any error in a group, even a closed pipe. Unwrap it.
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise cause from None


async def _play(model: str, on_step: Callable[[PlayedStep], None]) -> list[str]:
    notes: dict[str, Brief] = {}
    notices: list[str] = []
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fourfold-demo-")))
        settings = Settings(store=str(folder / "demo.db"), model=model, author="demo")
        provider = MemoryProvider(ProjectContext(folder, None, settings, {}))
        stack.enter_context(provider.memory(create=True))
        clients = {
            name: await stack.enter_async_context(Client(build_server(provider, name)))
            for name in DOMAIN_NAMES
        }
        story = load_story()
        for step in story.step:
            result = await clients[step.server].call_tool(step.tool, step.arguments)
            if result.is_error:
                message = " ".join(
                    part.text for part in result.content if isinstance(part, TextContent)
                )
                raise FourfoldError(f"{step.tool}: {message}")
            reply: Json = result.structured_content
            if note := reply.get("note"):
                notes[note["id"]] = Brief.model_validate(note)
            notices += reply.get("notices", [])
            on_step(PlayedStep(**dict(step), reply=reply, notes=notes))
        if (reasons := check_edit(story.edit, provider.memory(), folder)) is None:
            notices.append("The last step, in which an edit is stopped, needs git.")
        else:
            on_step(_edit_step(story.edit, reasons))
    return list(dict.fromkeys(notices))


def _edit_step(edit: StoryEdit, reasons: list[Reason]) -> PlayedStep:
    return PlayedStep(
        say=edit.say,
        server="code",
        tool=EDIT,
        arguments=edit.model_dump(include={"path", "old", "new"}),
        reply={"reasons": [compact_json(reason) for reason in reasons]},
        notes={},
    )
