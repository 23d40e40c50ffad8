"""Links a deploy to what it shipped: the commits since that service's previous deploy there."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from fourfold.graph.view import View
from fourfold.linking.time_windows import shift_time
from fourfold.model.deliveries import is_reported
from fourfold.model.records import Link, Note
from fourfold.model.releases import release_tag
from fourfold.model.times import moment
from fourfold.schema.domains.infrastructure import environments
from fourfold.schema.keys import attribute_key, lookup_spellings, named_key
from fourfold.schema.link_building import make_link
from fourfold.schema.name_matching import resolve_name
from fourfold.stores.records import Filter
from fourfold.text.mentions import read_name

#: The start of each such link's reason, by which the link is found when it must be withdrawn.
SHIPPED = "shipped: "
#: How many of a service's newest notes are read.
_HISTORY = 400
#: A service's first known deploy is taken to ship the commits of this period.
_FIRST_DEPLOY_PERIOD = timedelta(days=7)
#: The longest time assumed between writing a commit and merging it. Few branches live longer.
_BRANCH_LIFE = timedelta(days=30)
#: A build server's clock and a laptop's may disagree.
_CLOCK_SKEW = timedelta(days=1)
_CANDIDATES = 3_000
#: A deploy that ships more commits than this is linked only to the newest.
_MOST_SHIPPED = 250

#: When a commit reached the default branch, and then when it was written.
Position = tuple[datetime, datetime]


def deploy_links(view: View, batch: Sequence[Note]) -> dict[str, list[Link]]:
    """Return, by deploy, all the links of each deploy whose commits the batch may have changed."""
    commits = [note for note in batch if note.kind == "commit" and not note.private]
    deploys = [note for note in batch if _needs_inference(note)]
    if commits:
        later = view.newest(*later_deploys(min(commit.at for commit in commits)))
        deploys += filter(_needs_inference, view.notes(later).values())
    # A tag lists its commits, in place of those that were inferred for the forge's release.
    found: dict[str, list[Link]] = {n.id: [] for n in batch if release_tag(n) and n.source == "git"}
    if not deploys:
        return found
    ids, steps = {note.id for note in batch}, list(_consecutive(view, deploys))
    history = _CommitOrder(view, [deploy for step in steps for deploy in step if deploy])
    spans = [(_earliest_time(commit), history.position(commit)[0]) for commit in commits]
    for previous, deploy in steps:
        low, high = history.bounds(previous, deploy)
        ends = [note for one in (previous, deploy) if one for note in (one, history.head(one))]
        if any(note and note.id in ids for note in ends) or any(
            start <= high[0] and low[0] <= end for start, end in spans
        ):
            found[deploy.id] = list(history.shipped(previous, deploy))
    return found


def later_deploys(committed: datetime) -> tuple[Filter, int]:
    """Return the filter and the limit for the deploys that may ship a commit of that time."""
    return Filter("infrastructure", ("deploy",), shift_time(committed, -_CLOCK_SKEW)), _HISTORY


def are_commits_known(deploy: Note) -> bool:
    """Return whether a deploy lists what it shipped, has that worked out, or shipped nothing."""
    return _failed(deploy) or bool(deploy.strings("commits")) or _needs_inference(deploy)


def _needs_inference(note: Note) -> bool:
    """Return whether a deploy's commits must be worked out, because it does not list them."""
    ranged = note.strings("head") or (is_reported(note) and not note.strings("commits"))
    return _succeeded(note) and bool(ranged) and note.source != "git"


def _failed(deploy: Note) -> bool:
    return deploy.attributes.get("outcome") == "failed"


def _succeeded(note: Note) -> bool:
    is_shared_deploy = note.kind == "deploy" and not note.private
    return is_shared_deploy and not _failed(note) and bool(note.strings("service"))


def _deploy_target(deploy: Note) -> tuple[str, frozenset[str]]:
    """Return a deploy's service key and environments."""
    return attribute_key("service", deploy.strings("service")[0]), environments(deploy)


def _consecutive(view: View, deploys: Sequence[Note]) -> Iterator[tuple[Note | None, Note]]:
    """Yield each deploy of these services and environments, paired with the one before it."""
    targets = {_deploy_target(deploy) for deploy in deploys}
    found = view.lookup({key for key, _ in targets}, _HISTORY)
    view.notes(id for ids in found.values() for id in ids)
    for target in targets:
        ids = found.get(target[0], [])
        peers = [
            n for n in view.notes(ids).values() if _succeeded(n) and _deploy_target(n) == target
        ]
        peers.sort(key=lambda note: (note.at, note.id))
        if peers and len(ids) < _HISTORY and _needs_inference(peers[0]):
            yield None, peers[0]
        yield from (pair for pair in pairwise(peers) if _needs_inference(pair[1]))


def _earliest_time(commit: Note) -> datetime:
    """Return the earliest time that a commit stands for. A merge brings in older commits."""
    return shift_time(commit.at, -_BRANCH_LIFE) if commit.attributes.get("merge") else commit.at


class _CommitOrder:
    """The order in which commits reached the default branch, and where each deploy falls in it."""

    def __init__(self, view: View, deploys: Sequence[Note]) -> None:
        self._view = view
        self._positions: dict[str, Position] = {}
        names = {d.id: read_name(sha) for d in deploys for sha in d.strings("head")[:1]}
        keys = {id: named_key(lookup_spellings(name)[0]) for id, name in names.items()}
        filed = view.lookup(set(keys.values()), _HISTORY)
        view.notes(id for ids in filed.values() for id in ids)
        self._heads = {
            id: note
            for id, name in names.items()
            for note in resolve_name(name, [*view.notes(filed.get(keys[id], [])).values()], None)
            if _on_default_branch(note)
        }

    def head(self, deploy: Note) -> Note | None:
        return self._heads.get(deploy.id)

    def position(self, commit: Note) -> Position:
        if commit.id not in self._positions:
            try:
                landed = moment(commit.attributes.get("landed", commit.at))
            except ValueError:
                landed = commit.at
            self._positions[commit.id] = max(landed, commit.at), commit.at
        return self._positions[commit.id]

    def bounds(self, previous: Note | None, deploy: Note) -> tuple[Position, Position]:
        high = self._deployed_position(deploy)
        first = shift_time(high[0], -_FIRST_DEPLOY_PERIOD)
        return self._deployed_position(previous) if previous else (first, first), high

    def shipped(self, previous: Note | None, deploy: Note) -> Iterator[Link]:
        head = self.head(deploy)
        if deploy.strings("head") and not head:
            # The deployed commit is on another branch, or its push has not been reported yet.
            return
        low, high = self.bounds(previous, deploy)
        span = shift_time(low[0], -_BRANCH_LIFE), shift_time(high[0], _BRANCH_LIFE)
        ids = self._view.newest(Filter("code", ("commit",), *span), _CANDIDATES)
        near = [note for note in self._view.notes(ids).values() if _on_default_branch(note)]
        merged = {
            citation.target: self.position(merge)[0]
            for merge in near
            if merge.attributes.get("merge")
            for citation in merge.citations
            if citation.type == "relates_to"
        }
        positions = {
            n.id: max(self.position(n), (merged.get(n.ref or "", n.at), n.at)) for n in near
        }
        within = [note for note in near if low < positions[note.id] <= high]
        own, sure = _service_commits(within, head, deploy)
        since = f"after {previous.name}" if previous else "in the week before the first deploy"
        reason = f"{SHIPPED}it reached the default branch {since}"
        for commit in sorted(own, key=lambda n: (positions[n.id], n.id))[-_MOST_SHIPPED:]:
            if sure:
                yield make_link((commit, deploy, "deployed_in"), reason, "reference", 0.9)
            else:
                yield make_link(
                    (commit, deploy, "deployed_in"), reason, "reference", 0.4, "proposed"
                )

    def _deployed_position(self, deploy: Note) -> Position:
        head = self.head(deploy)
        return self.position(head) if head else (deploy.at, deploy.at)


def _on_default_branch(note: Note) -> bool:
    shared = not note.private and not note.strings("branch")
    return note.kind == "commit" and shared and note.status != "retired"


def _service_commits(
    commits: list[Note], head: Note | None, deploy: Note
) -> tuple[list[Note], bool]:
    """Return the commits of the deployed repository, and whether that repository is certain."""
    if head or deploy.repo:
        return [c for c in commits if c.repo == (head or deploy).repo], True
    service = deploy.strings("service")[0].casefold()
    if named := [c for c in commits if (c.repo or "").rpartition("/")[2].casefold() == service]:
        return named, True
    return commits if len({commit.repo for commit in commits}) == 1 else [], False
