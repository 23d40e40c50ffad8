"""Makes the draft of a decision from a commit's message."""

from collections.abc import Iterable

from fourfold.model.drafts import Citation, Draft
from fourfold.model.forges import commit_url
from fourfold.text.decisions import find_deciding_sentence
from fourfold_services.git.log import Commit
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.git import messages
from fourfold_services.sources.git.commits import MAX_MESSAGE

_MAX_TITLE = 300
#: A change to more files than this is not a decision about each of them.
_MAX_PATHS = 12


def decision_drafts(commits: Iterable[Commit], repo: str) -> list[Draft]:
    """Return the decisions of these commits, which come parents first and include their reverts."""
    drafts: dict[str, Draft] = {}
    said: set[str] = set()
    reverts: dict[str, list[str]] = {}
    for commit in commits:
        message = messages.parse(first_characters(commit.message, MAX_MESSAGE))
        undone = messages.revert_citations(message, repo)
        reverts[commit.sha] = [c.target for c in undone if c.type == "supersedes"]
        paragraphs = (p for p in message.text.split("\n\n") if find_deciding_sentence(p))
        # A merge or a cherry-pick repeats the words, and a bot quotes another project's.
        if (text := next(paragraphs, "")) and not commit.is_by_bot:
            if (words := " ".join(text.split())) not in said:
                drafts[commit.sha] = _draft(commit, message.title, text, repo)
            said.add(words)
    reverted: tuple[str, ...] = ()
    for sha, targets in reversed(reverts.items()):
        reverted += () if sha.startswith(reverted) else tuple(targets)
    return [
        draft.model_copy(update={"status": "deprecated"}) if sha.startswith(reverted) else draft
        for sha, draft in drafts.items()
    ]


def _draft(commit: Commit, title: str, text: str, repo: str) -> Draft:
    paths = [change.path for change in commit.changes]
    quote = clip(find_deciding_sentence(text) or title, _MAX_TITLE)
    return Draft(
        domain="architecture",
        kind="decision",
        ref=f"decision-{commit.sha[:12]}",
        title=clip(title, _MAX_TITLE),
        content=text,
        at=commit.authored,
        status="accepted",
        author=clip(commit.author, _MAX_TITLE),
        repo=repo,
        source="git",
        url=commit_url(repo, commit.sha),
        attributes={"paths": [*paths]} if 0 < len(paths) <= _MAX_PATHS else {},
        citations=(Citation(target=commit.sha, type="implements", inbound=True, quote=quote),),
    )
