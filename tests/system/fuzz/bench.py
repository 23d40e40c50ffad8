"""The memories and the server that the targets feed."""

import json
import os
from functools import cached_property
from itertools import count
from unittest.mock import patch

from starlette.testclient import TestClient

from fourfold import Memory
from fourfold_services.mcp.server import SERVER_NAMES
from fourfold_services.runtime.memory_provider import MemoryProvider
from fourfold_services.runtime.project import ProjectContext
from fourfold_services.server.app import build_app
from tests.library import notes
from tests.services.webhooks.sending import SECRET

_SIGNING = ("GITHUB", "GITLAB", "JIRA", "PAGERDUTY")


class Bench:
    def __init__(self, folder):
        self._folder, self._numbers = folder, count()
        self.story = Memory(folder / "story.db", model=None)
        story = notes.story(self.story)
        self.story.link("INC-1", "LIB-1", type="affects", reason="Nobody could renew.")
        self.story.pin([story.choice])
        self.export = "\n".join(map(json.dumps, self.story.export()))
        self.pages = self.story.exchange({}).pages

    def fresh(self):
        """A project of its own, so that no example depends on those before it."""
        memory = self.story._for_project(str(next(self._numbers)))
        memory.record([notes.CHOICE, notes.CEILING])
        return memory

    @cached_property
    def _keeper(self):
        secrets = {f"FOURFOLD_{name}_SECRET": SECRET for name in _SIGNING}
        with patch.dict(os.environ, secrets):
            return MemoryProvider(ProjectContext.find(self._folder, model="none", rate_limit=0))

    @cached_property
    def http(self):
        return TestClient(build_app(self._keeper, SERVER_NAMES), base_url="http://127.0.0.1")

    @property
    def served(self):
        return self._keeper.memory(create=True)

    @property
    def settings(self):
        return self._keeper.project.settings
