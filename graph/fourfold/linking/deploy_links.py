"""What a deploy shipped: the commits since the last deploy of its service and environment."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise

from fourfold.graph.view import View
from fourfold.linking.time_windows import shifted
from fourfold.model.deliveries import is_reported
from fourfold.model.records import Link, Note
from fourfold.model.times import moment
from fourfold.schema.domains.infrastructure import environments
from fourfold.schema.keys import attribute_key, is_key, lookup_key
from fourfold.schema.link_reasons import link
from fourfold.schema.name_matching import resolve_name
from fourfold.stores.interface import Filter
from fourfold.text.mentions import read_name

#: Opens the reason of each such link, by which it is known when it has to be withdrawn.
SHIPPED = "shipped: "
#: The newest notes of a service that are looked through.
_HISTORY = 400
#: A service's first deploy on record brings this much history with it.
_FIRST_REACH = timedelta(days=7)
#: Between the writing of a commit and its merge. Few branches live longer.
_BRANCH_LIFE = timedelta(days=30)
#: A build server's clock and a laptop's may disagree.
_SKEW = timedelta(days=1)
_CANDIDATES = 3_000
#: A deploy of more commits links to its newest.
_MOST_SHIPPED = 250

#: When a commit reached the default branch, and then when it was written.
Place = tuple[datetime, datetime]


def deploy_links(view: View, batch: Sequence[Note]) -> dict[str, list[Link]]:
    """All the links of each deploy whose commits the batch may have changed."""
    commits = [note for note in batch if note.kind == "commit" and not note.private]
    deploys = [note for note in batch if _ships(note)]
    if commits:
        start = shifted(min(commit.at for commit in commits), -_SKEW)
        later = view.newest(Filter("infrastructure", ("deploy",), start), _HISTORY)
        deploys += filter(_ships, view.notes(later).values())
    if not deploys:
        return {}
    ids, steps = {note.id for note in batch}, list(_in_turn(view, deploys))
    history = _History(view, [deploy for step in steps for deploy in step if deploy])
    spans = [(_written(commit), history.place(commit)[0]) for commit in commits]
    found = {}
    for previous, deploy in steps:
        low, high = history.bounds(previous, deploy)
        ends = [note for one in (previous, deploy) if one for note in (one, history.head(one))]
        if any(note and note.id in ids for note in ends) or any(
            start <= high[0] and low[0] <= end for start, end in spans
        ):
            found[deploy.id] = list(history.shipped(previous, deploy))
    return found


def _ships(note: Note) -> bool:
    """One that lists its commits has said it all."""
    ranged = note.strings("head") or (is_reported(note) and not note.strings("commits"))
    return _went_out(note) and bool(ranged)


def _went_out(note: Note) -> bool:
    failed = note.attributes.get("outcome") == "failed"
    return note.kind == "deploy" and not (failed or note.private) and bool(note.strings("service"))


def _lane(deploy: Note) -> tuple[str, frozenset[str]]:
    return attribute_key("service", deploy.strings("service")[0]), environments(deploy)


def _in_turn(view: View, deploys: Sequence[Note]) -> Iterator[tuple[Note | None, Note]]:
    """Each deploy of these services and environments, after the one before it."""
    lanes = {_lane(deploy) for deploy in deploys}
    found = view.lookup({key for key, _ in lanes}, _HISTORY)
    view.notes(id for ids in found.values() for id in ids)
    for lane in lanes:
        ids = found.get(lane[0], [])
        peers = [n for n in view.notes(ids).values() if _went_out(n) and _lane(n) == lane]
        peers.sort(key=lambda note: (note.at, note.id))
        if peers and len(ids) < _HISTORY and _ships(peers[0]):
            yield None, peers[0]
        yield from (pair for pair in pairwise(peers) if _ships(pair[1]))


def _written(commit: Note) -> datetime:
    """A merge speaks for commits that are older than itself."""
    return shifted(commit.at, -_BRANCH_LIFE) if commit.attributes.get("merge") else commit.at


class _History:
    def __init__(self, view: View, deploys: Sequence[Note]) -> None:
        self._view = view
        self._places: dict[str, Place] = {}
        names = {d.id: read_name(sha) for d in deploys for sha in d.strings("head")[:1]}
        keys = {id: is_key(lookup_key(name)[0]) for id, name in names.items()}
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

    def place(self, commit: Note) -> Place:
        if commit.id not in self._places:
            try:
                landed = moment(commit.attributes.get("landed", commit.at))
            except ValueError:
                landed = commit.at
            self._places[commit.id] = max(landed, commit.at), commit.at
        return self._places[commit.id]

    def bounds(self, previous: Note | None, deploy: Note) -> tuple[Place, Place]:
        high = self._reached(deploy)
        first = shifted(high[0], -_FIRST_REACH)
        return self._reached(previous) if previous else (first, first), high

    def shipped(self, previous: Note | None, deploy: Note) -> Iterator[Link]:
        head = self.head(deploy)
        if deploy.strings("head") and not head:
            return  # Another branch, or a push that is still on its way.
        low, high = self.bounds(previous, deploy)
        span = shifted(low[0], -_BRANCH_LIFE), shifted(high[0], _BRANCH_LIFE)
        ids = self._view.newest(Filter("code", ("commit",), *span), _CANDIDATES)
        near = [note for note in self._view.notes(ids).values() if _on_default_branch(note)]
        merged = {
            citation.target: self.place(merge)[0]
            for merge in near
            if merge.attributes.get("merge")
            for citation in merge.citations
            if citation.type == "relates_to"
        }
        places = {n.id: max(self.place(n), (merged.get(n.ref or "", n.at), n.at)) for n in near}
        within = [note for note in near if low < places[note.id] <= high]
        own, sure = _of_service(within, head, deploy)
        since = f"after {previous.name}" if previous else "in the week before the first deploy"
        reason = f"{SHIPPED}it reached the default branch {since}"
        for commit in sorted(own, key=lambda n: (places[n.id], n.id))[-_MOST_SHIPPED:]:
            if sure:
                yield link((commit, deploy, "deployed_in"), reason, "reference", 0.9)
            else:
                yield link((commit, deploy, "deployed_in"), reason, "reference", 0.4, "proposed")

    def _reached(self, deploy: Note) -> Place:
        head = self.head(deploy)
        return self.place(head) if head else (deploy.at, deploy.at)


def _on_default_branch(note: Note) -> bool:
    shared = not note.private and not note.strings("branch")
    return note.kind == "commit" and shared and note.status != "retired"


def _of_service(commits: list[Note], head: Note | None, deploy: Note) -> tuple[list[Note], bool]:
    """Those of the repository that was deployed, and whether that is known or only likely."""
    if head or deploy.repo:
        return [c for c in commits if c.repo == (head or deploy).repo], True
    service = deploy.strings("service")[0].casefold()
    if named := [c for c in commits if (c.repo or "").rpartition("/")[2].casefold() == service]:
        return named, True
    return commits if len({commit.repo for commit in commits}) == 1 else [], False
