"""The notes of the demo, which give links in every domain, a caveat and a conflict."""

import tomllib

from fourfold import Draft
from tests.support.command import CHECKOUT

_STEPS = tomllib.loads((CHECKOUT / "examples" / "story.toml").read_text("utf-8"))["step"]

#: A requirement, a decision and a commit come first, and the conflicting requirement last.
STORY = [(step["server"], step["arguments"]) for step in _STEPS if step["tool"].endswith("_add")]
WHY = "Why is auth implemented this way?"


def tell(memory):
    return [memory.add(Draft(domain=domain, **fields)).note.id for domain, fields in STORY]
