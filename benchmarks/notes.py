"""A seeded history of any length, with the kinds, sizes and references of a real one.

Its words are the embedding model's own English vocabulary, which is listed by frequency. They are
drawn by Zipf's law, and each piece of work has a few rarer words of its own, so the indexes see
common and telling words as they do in a project. The sentences are not meant to make sense.
"""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate

from fourfold.inference.embedding.files import locate

FULL_MODEL = "Xenova/all-MiniLM-L6-v2"
#: Per cent of the notes.
MIX = {
    ("code", "commit"): 66,
    ("code", "module"): 8,
    ("code", "fact"): 4,
    ("requirements", "requirement"): 7,
    ("requirements", "feedback"): 3,
    ("architecture", "decision"): 4,
    ("infrastructure", "deploy"): 4,
    ("infrastructure", "config"): 2,
    ("infrastructure", "incident"): 2,
}
#: In a template, T is a word of the piece of work, W any word, S its service and N a number.
_TEMPLATES = {
    "commit": (
        "Add T T to the S W. The W W was not W when the T had a W, so W it before the W.",
        "Fix the T W in S when a T is W",
        "Move T W out of the T W",
        "Use the T T for W W. It was W in two W, and the W of the T is now W by the W.",
        "Test that a W T does not W the T",
    ),
    "module": ("W the T T of S. Each T is W once, and a W W is W to the W.",),
    "fact": ("The T of S needs a W T before any W is W.",),
    "requirement": (
        "Users must be able to W a T T from the S W, and see the W of each T.",
        "The S T must handle N requests per second, so that a W T is never W.",
    ),
    "feedback": ("Customers say that the T T is W, and ask for a W T in the W.",),
    "decision": (
        "Keep each T in a T T behind S, because a W W would W the T. We considered a W W and a "
        "W T, which W under W. The W is that every W must W its own T, and a W needs a W.",
    ),
    "deploy": ("Deployed S N to production with the T T changes",),
    "config": ("S runs with a T W of N, and its T is W to the W W.",),
    "incident": ("The S T failed at N requests per second: the T T was W, and W W until the W.",),
}
_QUESTIONS = ("Why is the T T W?", "How does S W the T T?", "What is the W of a T in the T?")
_SERVICES = 30
#: Pieces of work that are under way at once, and the notes of one.
_AT_ONCE, _NOTES_EACH = 12, 25
_BEGINNING = datetime(2016, 1, 1, tzinfo=UTC)


@dataclass
class _Work:
    words: list[str]
    service: str
    ticket: str | None = None
    shas: list[str] = field(default_factory=list)


@cache
def _vocabulary() -> list[str]:
    tokens = json.loads(locate(FULL_MODEL)[1].read_text("utf-8"))["model"]["vocab"]
    words = sorted(tokens, key=tokens.get)
    return [word for word in words if word.isascii() and word.isalpha() and len(word) > 3][100:]


class History:
    def __init__(self, seed: int = 1) -> None:
        self._dice, self._words = random.Random(seed), _vocabulary()
        self._zipf = list(accumulate(1 / (rank + 5) for rank in range(len(self._words))))
        self._services = self._dice.sample(self._words[2_000:], _SERVICES)
        self._works = [self._work() for _ in range(_AT_ONCE)]
        self._count = 0

    def notes(self, count: int) -> Iterator[dict]:
        """The next ones, as lines of an import."""
        for _ in range(count):
            self._count += 1
            if self._count % _NOTES_EACH == 0:
                self._works.append(self._work())
            work = self._dice.choice(self._works[-_AT_ONCE:])
            ((domain, kind),) = self._dice.choices(list(MIX), MIX.values())
            at = _BEGINNING + timedelta(minutes=45 * self._count)
            content = self._filled(self._dice.choice(_TEMPLATES[kind]), work)
            note = {"domain": domain, "kind": kind, "content": content, "at": at.isoformat()}
            yield note | self._particulars(kind, content, work)

    def question(self) -> str:
        return self._filled(self._dice.choice(_QUESTIONS), self._dice.choice(self._works))

    def _work(self) -> _Work:
        return _Work(self._dice.sample(self._words[300:], 6), self._dice.choice(self._services))

    def _particulars(self, kind: str, content: str, work: _Work) -> dict:
        dice = self._dice
        paths = [
            f"src/{work.service}/{word}.py" for word in dice.sample(work.words, dice.randint(1, 3))
        ]
        if kind == "commit":
            work.shas.append(hashlib.sha1(f"{self._count} {content}".encode()).hexdigest())
            cited = f"{work.ticket} " if work.ticket and dice.random() < 0.3 else ""
            return {
                "ref": work.shas[-1],
                "content": cited + content,
                "attributes": {"paths": paths},
            }
        if kind == "module":
            path = paths[0].replace(".py", f"_{dice.choice(self._words)}.py")
            return {"ref": path, "title": path, "attributes": {"paths": [path]}}
        if kind == "requirement":
            work.ticket = f"REQ-{self._count}"
            return {"ref": work.ticket}
        if kind == "decision":
            return {"ref": f"ADR-{self._count}"}
        if kind in ("deploy", "config", "incident"):
            shipped = {"commits": work.shas[-4:]} if kind == "deploy" else {}
            return {"attributes": {"service": work.service, "environment": "production"} | shipped}
        return {}

    def _filled(self, template: str, work: _Work) -> str:
        dice = self._dice
        slots = {
            "T": lambda: dice.choice(work.words),
            "W": lambda: dice.choices(self._words, cum_weights=self._zipf)[0],
            "S": lambda: work.service,
            "N": lambda: str(dice.randint(2, 90) * 10),
        }
        words = (
            slots[word[0]]() + word[1:] if word.rstrip(".,:?") in slots else word
            for word in template.split()
        )
        text = " ".join(words)
        return text[0].upper() + text[1:]
