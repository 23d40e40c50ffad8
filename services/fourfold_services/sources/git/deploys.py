"""Makes the drafts of deploys from git alone: a release for each tag, a deploy for each merge."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from pydantic import JsonValue

from fourfold.model.drafts import Citation, Draft
from fourfold.model.forges import commit_url
from fourfold.model.releases import RELEASE_TAG, ReleaseName, parse_release_name
from fourfold_services.format.wording import count
from fourfold_services.sources.events.operations import Deploy, join_paragraphs
from fourfold_services.sources.git.history import CommitGraph, Tag

#: A deploy lists at most this many commits, the newest. More is a history that was imported whole.
_MAX_COMMITS = 10_000
#: Enough to tell apart the commits of the largest repositories.
_SHA_DIGITS = 12
#: Each series of tags that has no folder of its own lists every commit again, so only the largest
#: few do. The others list only the tagged commit.
_WHOLE_SERIES = 2

ChangelogCitations = Callable[[ReleaseName], Sequence[Citation]]


@dataclass(frozen=True)
class Deploys:
    repo: str
    service: str
    graph: CommitGraph
    cut: Collection[str]
    """The commits whose parents the clone lacks."""

    def releases(
        self,
        tags: Sequence[Tag],
        folders: Mapping[str, Collection[str]],
        changelogs: ChangelogCitations,
    ) -> Iterator[Draft]:
        """Yield a release for each tag with a version, with the commits that first shipped in it.

        `folders` has the commits of each series that is named after a folder.
        """
        named = [(tag, name) for tag in tags if (name := parse_release_name(tag.name))]
        # Of two tags on one commit, `v1.2.0` comes before `v1`.
        named.sort(key=lambda p: (-self.graph.rank[p[0].commit], -len(p[1].numbers), p[0].name))
        sizes = Counter(name.series for _, name in named if name.series not in folders)
        whole = {"", *(series for series, _ in sizes.most_common(_WHOLE_SERIES))}
        released: dict[str, set[str]] = defaultdict(set)
        # A release also lists the commits of its pre-releases.
        previewed: dict[str, set[str]] = defaultdict(set)
        for tag, name in named:
            series, commits = name.series, [tag.commit]
            if series in whole or series in folders:
                commits = self.graph.take(tag.commit, previewed[series])
                if not name.is_early:
                    commits = self.graph.take(tag.commit, released[series])
            if series in folders:
                commits = [sha for sha in commits if sha in folders[series]]
            yield self._release(tag, name, commits, changelogs(name))

    def merges(self, tip: str, environment: str) -> Iterator[Draft]:
        """Yield a deploy for each time that the branch moved on."""
        taken: set[str] = set()
        # The commits of a rebased request land in the same second.
        for at, together in groupby(self.graph.first_parents(tip), self.graph.committed):
            *_, head = together
            deploy = Deploy(f"merge-{head[:_SHA_DIGITS]}", at, self.service, environment, head=head)
            yield self._draft(deploy, self.graph.take(head, taken))

    def _release(
        self, tag: Tag, name: ReleaseName, commits: list[str], entries: Sequence[Citation]
    ) -> Draft:
        environment = "pre-release" if name.is_early else "release"
        deploy = Deploy(
            *(tag.name, tag.at, self.service, environment, "Released", tag.name, tag.commit),
            text=tag.message,
            author=tag.tagger,
        )
        draft = self._draft(deploy, commits)
        attributes = draft.attributes | {RELEASE_TAG: tag.name}
        return draft.model_copy(
            update={"ref": tag.name, "attributes": attributes, "citations": tuple(entries)}
        )

    def _draft(self, deploy: Deploy, commits: list[str]) -> Draft:
        draft = deploy.draft()
        attributes = {name: v for name, v in draft.attributes.items() if name != "commits"}
        attributes["head"], content = deploy.head, draft.content
        if set(commits).isdisjoint(self.cut):
            shas: list[JsonValue] = [sha[:_SHA_DIGITS] for sha in commits[:_MAX_COMMITS]]
            attributes["commits"] = shas
            content = join_paragraphs(content, f"It has {count(len(commits), 'new commit')}.")
        own = {"repo": self.repo, "source": "git", "url": commit_url(self.repo, deploy.head)}
        return draft.model_copy(update=own | {"attributes": attributes, "content": content})
