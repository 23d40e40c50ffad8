"""Makes the draft of a commit."""

from collections.abc import Sequence

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold_services.git.ancestry import Ancestry
from fourfold_services.git.log import Commit
from fourfold_services.git.position import Position
from fourfold_services.sources.clipping import clip, first_characters
from fourfold_services.sources.git import messages

#: The most paths kept. A commit that touches more is a mass move or a reformatting, and says little
#: about any one file.
MAX_PATHS = 1_000
#: A merge of more commits is a release or a sync, and its title does not explain them.
MAX_MERGED = 20
#: The most characters kept of a message. Longer ones are pasted logs and changelogs.
MAX_MESSAGE = 50_000
_MAX_TITLE = 300


def commit_draft(
    commit: Commit,
    repo: str,
    position: Position,
    ancestry: Ancestry,
    aliases: Sequence[str] = (),
    names: Sequence[str] = (),
) -> Draft:
    """Return the commit's draft.

    `aliases` are the other names of the repository, and `names` those in the commit's diff.
    """
    message = messages.parse(first_characters(commit.message, MAX_MESSAGE))
    is_merge = len(commit.parents) > 1
    # The oldest commit of a shallow clone only seems to add every file.
    changes = [] if commit.sha in position.cut else commit.changes[:MAX_PATHS]
    optional: dict[str, JsonValue] = {
        "bot": commit.is_by_bot,
        "merge": is_merge,
        "names": " ".join(names),
        "pull_request": message.pull_request,
        "branch": position.branch if commit.sha in position.unmerged else None,
    }
    citations = messages.revert_citations(message, repo, *aliases)
    if is_merge and message.pull_request:
        quote = clip(f"Merged in pull request #{message.pull_request}: {message.title}", _MAX_TITLE)
        citations += [
            Citation(target=sha, type="relates_to", quote=quote)
            for sha in ancestry.brought_in(commit.sha, MAX_MERGED)
        ]
    untitled = f"Commit {commit.sha[:12]}"
    return Draft(
        domain="code",
        kind="commit",
        ref=commit.sha,
        title=clip(message.title, _MAX_TITLE) or untitled,
        content=message.text or untitled,
        at=commit.authored,
        author=clip(commit.author, _MAX_TITLE),
        repo=repo,
        source="git",
        attributes={"paths": [change.path for change in changes]}
        | {name: value for name, value in optional.items() if value},
        citations=tuple(citations),
    )
