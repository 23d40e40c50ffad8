"""Calling the four servers as an agent would, one step of the story at a time."""

import tempfile
import tomllib
from collections.abc import Callable
from contextlib import AsyncExitStack
from pathlib import Path

from mcp import Client
from mcp.types import TextContent
from pydantic import BaseModel

from fourfold import FourfoldError
from fourfold.model.replies import Brief
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName
from fourfold_services.config.settings import Settings
from fourfold_services.format.replies import Json
from fourfold_services.mcp.server import build_server
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext

_STORY = "story.toml"


class StoryStep(BaseModel):
    say: str = ""
    server: DomainName
    tool: str
    arguments: Json


class PlayedStep(StoryStep):
    reply: Json
    notes: dict[str, Brief]
    """Those that the story has added so far."""


def story() -> list[StoryStep]:
    """A wheel carries the file beside this module; a checkout has it in `examples/`."""
    packaged = Path(__file__).with_name(_STORY)
    file = packaged if packaged.exists() else Path(__file__).parents[3] / "examples" / _STORY
    return [
        StoryStep.model_validate(step) for step in tomllib.loads(file.read_text("utf-8"))["step"]
    ]


async def play(model: str, tell: Callable[[PlayedStep], None]) -> list[str]:
    """Returns the notices of the replies, each once."""
    try:
        return await _play(model, tell)
    except BaseExceptionGroup as group:
        # Each client's task group wraps what passes through it, be it only a closed pipe.
        cause: BaseException = group
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        raise cause from None


async def _play(model: str, tell: Callable[[PlayedStep], None]) -> list[str]:
    notes: dict[str, Brief] = {}
    notices: list[str] = []
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="fourfold-demo-")))
        settings = Settings(store=str(folder / "demo.db"), model=model, author="demo")
        keeper = MemoryProvider(ProjectContext(folder, None, settings, {}))
        stack.enter_context(keeper.memory(create=True))
        clients = {
            name: await stack.enter_async_context(Client(build_server(keeper, name)))
            for name in DOMAIN_NAMES
        }
        for step in story():
            result = await clients[step.server].call_tool(step.tool, step.arguments)
            if result.is_error:
                said = " ".join(
                    part.text for part in result.content if isinstance(part, TextContent)
                )
                raise FourfoldError(f"{step.tool}: {said}")
            reply: Json = result.structured_content
            if note := reply.get("note"):
                notes[note["id"]] = Brief.model_validate(note)
            notices += reply.get("notices", [])
            tell(PlayedStep(**dict(step), reply=reply, notes=notes))
    return list(dict.fromkeys(notices))
