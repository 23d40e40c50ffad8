"""Links notes that concern the same files or the same service."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

from fourfold.graph.view import View
from fourfold.model.deliveries import is_reported
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.schema.domains.code import changes_only_prose
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.domains.infrastructure import may_share_service
from fourfold.schema.keys import attribute_key, touches_key
from fourfold.schema.link_building import make_link

#: A change to more files than this is not about one piece of code.
_FOCUSED_PATHS = 6
#: How many of the newest notes on one file or service are read.
_HISTORY = 400
#: How far along a file's history to look for the previous and the next real change.
_WINDOW = 3
#: In real histories, a change that comes more than this long after another to the same file is
#: seldom about it.
_FOLLOW_UP = timedelta(days=120)
#: If a service has more config notes than this, only similarity links them.
_FEW_CONFIGS = 3
_BOTH_CONCERN = "both concern "


def attribute_links(view: View, batch: Sequence[Note]) -> list[Link]:
    """Return the links that follow from a batch's paths and services."""
    return [*_same_code_links(view, batch), *_same_service_links(view, batch)]


def relink_late_commits(
    view: View, batch: Sequence[Note]
) -> tuple[list[Link], dict[str, set[str]]]:
    """Recompute the links around commits that were pushed late.

    Such a commit lands between two that had been linked as neighbours in a file's history.

    Returns:
        The new links, and for each nearby note the reasons of its links that are now obsolete.
    """
    pushed = [n for n in batch if n.kind == "commit" and is_reported(n) and _is_focused(n)]
    reasons: dict[str, set[str]] = defaultdict(set)
    for _, path, ids, _ in _history_windows(view, pushed):
        for id in ids:
            reasons[id].add(_BOTH_CONCERN + path)
    return list(_same_code_links(view, list(view.notes(reasons).values()))), reasons


def _is_focused(note: Note) -> bool:
    """Return whether a note is a real change to, or a check of, a few code files."""
    few = 0 < len(note.strings("paths")) <= _FOCUSED_PATHS and not changes_only_prose(note)
    return (
        few
        and note.domain == "code"
        and MUTED_TAGS.isdisjoint(note.tags)
        and not note.attributes.get("merge")
        and not note.attributes.get("tracker")  # A request and its reviews name their commits.
    )


def _history_windows(view: View, notes: Sequence[Note]) -> list[tuple[Note, str, list[str], bool]]:
    """Return the part of each file's history that lies around each note.

    Each item has the note, the path, the ids around the note (newest first), and whether those
    reach back to the start of the history.
    """
    wanted = {touches_key(path) for note in notes for path in note.strings("paths")}
    histories = view.lookup(wanted, _HISTORY)
    windows = []
    for note in notes:
        for path in note.strings("paths"):
            history = histories.get(touches_key(path), [])
            if note.id in history and len(history) > 1:
                position = history.index(note.id)
                start, end = max(0, position - _WINDOW), position + _WINDOW + 1
                windows.append((note, path, history[start:end], end >= len(history)))
    view.notes(id for _, _, ids, _ in windows for id in ids)
    return windows


def _same_code_links(view: View, batch: Sequence[Note]) -> Iterator[Link]:
    for note, path, ids, from_the_start in _history_windows(view, list(filter(_is_focused, batch))):
        near = [n for n in view.notes(ids).values() if n.repo == note.repo and _is_focused(n)]
        commits = [n for n in near if n.kind == "commit"]
        for position, later in enumerate(near):
            earlier = next((n for n in near[position + 1 :] if n.kind == "commit"), None)
            if earlier and note in (later, earlier):
                first = from_the_start and earlier is commits[-1]
                if _is_follow_up(later, earlier, first):
                    yield make_link(
                        (later, earlier, "relates_to"), _BOTH_CONCERN + path, "reference", 0.8
                    )
        if note.kind != "commit":
            checks = [n for n in near if KINDS[n.kind].role == "check"]
            pairs = [(c, m) for c in checks for m in near if m.kind == "module" and note in (c, m)]
            yield from (
                make_link((*p, "relates_to"), _BOTH_CONCERN + path, "reference", 0.8) for p in pairs
            )


def _is_follow_up(later: Note, earlier: Note, first: bool) -> bool:
    """Return whether `later` tests, reviews or fixes a commit, or first changes its new files."""
    if later.kind != "commit":
        return later.kind != "module"
    ours, theirs = set(later.strings("paths")), set(earlier.strings("paths"))
    same_files = len(ours & theirs) >= len(ours | theirs) / 2
    return same_files and later.at - earlier.at <= _FOLLOW_UP and ("fix" in later.tags or first)


def _same_service_links(view: View, batch: Sequence[Note]) -> Iterator[Link]:
    notes = [note for note in batch if note.kind in ("config", "incident")]
    wanted = {attribute_key("service", s) for note in notes for s in note.strings("service")}
    found = view.lookup(wanted, _HISTORY)
    view.notes(id for ids in found.values() for id in ids)
    for note in notes:
        for service in note.strings("service"):
            peers = [
                n
                for n in view.notes(found.get(attribute_key("service", service), [])).values()
                if may_share_service(n, note)
            ]
            if sum(peer.kind == "config" for peer in peers) > _FEW_CONFIGS:
                continue
            for peer in peers:
                later, earlier = sorted((note, peer), key=lambda n: (n.at, n.id), reverse=True)
                if (
                    peer.id != note.id
                    and "config" in (peer.kind, note.kind)
                    and peer.kind in ("config", "incident")
                ):
                    yield make_link(
                        (later, earlier, "relates_to"),
                        f"both are about the service {service}",
                        "reference",
                        0.8,
                    )
