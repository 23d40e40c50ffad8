"""Quotes what a commit says about some code: its message, and what it wrote in the docs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fourfold.model.backgrounds import Background
from fourfold.model.forges import commit_url
from fourfold.model.replies import Brief
from fourfold.text.pieces import clip
from fourfold.text.quoting import QUOTE_CHARACTERS, quote
from fourfold.text.reasons import reason_strength
from fourfold.text.secrets import mask
from fourfold.text.words import terms
from fourfold_services.git.hunks import Patch
from fourfold_services.git.log import Commit
from fourfold_services.lines.file_kinds import is_changelog, is_prose
from fourfold_services.sources.git import messages

#: A commit with more entries than this in a changelog is a release, so an entry must name the code.
_OWN_ENTRIES = 2
#: The share of the code's words that such an entry, or a paragraph of the docs, must have.
_NAMED = 0.2
#: A commit of more files than this changes the docs for other reasons too.
_ONE_SUBJECT = 10
#: The start of a message or of a document's new text that is read. The rest is a pasted log.
_MOST_CHARACTERS = 6_000
_TITLE_CHARACTERS = 300
#: A quote from the docs leaves this many characters to the message, if the message needs them.
_FOR_MESSAGE = 250
_ENTRY_START = re.compile(r"\n\s*\n|\n(?=[ \t]*[-*+][ \t])")
_MIN_ENTRY_WORDS = 5


@dataclass(frozen=True, slots=True)
class Entry:
    """A paragraph that a commit added to a changelog or another document."""

    path: str
    text: str


@dataclass(frozen=True, slots=True)
class CommitWords:
    commit: Commit
    title: str
    body: str
    entry: Entry | None

    @property
    def text(self) -> str:
        return "\n\n".join([self.title, self.body, self.entry.text if self.entry else ""])

    def quoted(self, weights: Mapping[str, float], length: int = QUOTE_CHARACTERS) -> str:
        """Return the sentences that give its reason, without the title."""
        own = quote(self.body, weights, length).text if self.body else ""
        if self.entry is None or (room := length - min(len(own), _FOR_MESSAGE) - 1) < 100:
            return own
        label = f"In {clip(self.entry.path, 60)}: "
        written = label + quote(self.entry.text, weights, room - len(label)).text
        own = quote(self.body, weights, length - len(written) - 1).text if own else ""
        return f"{own} {written}".strip()

    def brief(self, background: Background, repo: str | None, passage: str) -> Brief:
        if background.note:
            return background.note.but(passage=passage)
        return Brief(
            id=background.id,
            domain="code",
            kind="commit",
            ref=self.commit.sha,
            title=self.title,
            status="active",
            at=self.commit.authored,
            path=None,
            passage=passage,
            url=commit_url(repo, self.commit.sha),
        )


def commit_words(commit: Commit, patches: list[Patch], weights: Mapping[str, float]) -> CommitWords:
    """Return a commit's words, with secrets masked. The docs among `patches` may be quoted."""
    message = messages.parse(mask(commit.message)[:_MOST_CHARACTERS])
    title = clip(message.title, _TITLE_CHARACTERS) or f"Commit {commit.sha[:12]}"
    body = message.text.removeprefix(message.title).strip()
    scored = [(s, entry) for entry, s in _entries(patches, weights) if s]
    best = max(scored, key=lambda pair: pair[0])[1] if scored else None
    return CommitWords(commit, title, body, best and Entry(best.path, mask(best.text)))


def share_named(text: str, weights: Mapping[str, float]) -> float:
    """Return the total weight of the stems that a text has."""
    return sum(weights.get(term, 0) for term in set(terms(text)))


def _entries(patches: list[Patch], weights: Mapping[str, float]) -> Iterator[tuple[Entry, float]]:
    for patch in patches:
        if not (patch.path and is_prose(patch.path)):
            continue
        if len(patches) > _ONE_SUBJECT and not is_changelog(patch.path):
            continue
        added = "\n\n".join("\n".join(hunk.added) for hunk in patch.hunks)[:_MOST_CHARACTERS]
        texts = [t for t in _ENTRY_START.split(added) if len(t.split()) >= _MIN_ENTRY_WORDS]
        is_own = is_changelog(patch.path) and len(texts) <= _OWN_ENTRIES
        for text in texts:
            named, strength = share_named(text, weights), reason_strength(text)
            if is_own or (named >= _NAMED and (strength or is_changelog(patch.path))):
                yield Entry(patch.path, text.strip()), 0.5 * is_own + named + 0.5 * strength
