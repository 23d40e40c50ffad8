"""Finds what is stored about commits and files that a caller has read in its checkout."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from fourfold.graph.view import View
from fourfold.guard.undoing import declared_undone, undone_among
from fourfold.model.backgrounds import Background, Source
from fourfold.model.drafts import Draft
from fourfold.model.identity import note_id
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.replies import Brief
from fourfold.model.scope import Scope
from fourfold.model.vocabulary import DOMAIN_NAMES, DomainName, LinkType
from fourfold.retrieval.briefs import brief, brief_without_text
from fourfold.schema.domains.infrastructure import setting_tag
from fourfold.schema.keys import attribute_key, named_key
from fourfold.text.weights import even_weights

#: The most links of one type and direction that are followed from a note.
_FANOUT = 8
#: The most notes that are given for one source, and for its setting.
_MOST_RELATED, _MOST_INCIDENTS = 6, 2
#: From a commit to its request, to the ticket that it closes, to the decision that this cites.
_MOST_HOPS = 3
_READ_CHARACTERS = 20_000


def find_backgrounds(
    view: View,
    sources: Sequence[Source],
    repo: str | None,
    purged: Collection[str],
    depth: int,
    types: Collection[LinkType],
) -> list[Background]:
    everything = view.with_scope(Scope(view.scope.project))
    today = view.with_scope(replace(view.scope, as_of=None))
    stored = _stored_ids(everything, sources, repo)
    undone = undone_among(view, view.notes(filter(None, stored)).values())
    comments = declared_undone(view, (s.name for s in sources if s.kind == "comment"))
    found = []
    for source, stored_id in zip(sources, stored, strict=True):
        id = stored_id or _likely_id(source, repo)
        if source.kind == "comment":
            is_undone = any(source.name.startswith(name.lower()) for name in comments)
            found.append(Background(id=source.name, state="unknown", undone=is_undone))
        elif stored_id is None:
            found.append(_without_note(view.scope, source, repo, purged))
        elif today.note(id) is None:
            found.append(Background(id=_likely_id(source, repo), state="withheld"))
        elif (note := view.note(id)) is None:
            found.append(Background(id=id, state="unknown"))
        else:
            own = _with_related(view, note, source, min(depth, _MOST_HOPS), types)
            found.append(own.but(undone=id in undone, incidents=_incidents(view, source, repo)))
    return found


def _stored_ids(view: View, sources: Sequence[Source], repo: str | None) -> list[str | None]:
    keys = {s.name: named_key(f"file:/{s.name}") for s in sources if s.kind == "file"}
    found = view.lookup(keys.values(), _FANOUT) if keys else {}
    commits = view.notes(_likely_id(s, repo) for s in sources if s.kind == "commit")

    def stored(source: Source) -> str | None:
        if source.kind == "commit":
            id = _likely_id(source, repo)
            return id if id in commits else None
        notes = view.notes(found.get(keys.get(source.name, ""), ())).values()
        own = [n for n in notes if n.path == source.name and (n.repo == repo or not repo)]
        return max(own, key=lambda note: note.status != "retired").id if own else None

    return list(map(stored, sources))


def _without_note(
    scope: Scope, source: Source, repo: str | None, purged: Collection[str]
) -> Background:
    """Decide about a source that has no note.

    A file's domain is not known until it is read, so a limited token is shown none.
    """
    id = _likely_id(source, repo)
    if source.kind == "commit":
        allowed = "code" in scope.domains and not scope.subjects and id not in purged
        return Background(id=id, state="unknown" if allowed else "withheld")
    ids = (_file_id(source.name, repo, d, kind) for d in DOMAIN_NAMES for kind in KINDS)
    if scope.partial or (purged and any(id in purged for id in ids)):
        return Background(id=id, state="withheld")
    return Background(id=id, state="perhaps_purged" if purged else "unknown")


def _likely_id(source: Source, repo: str | None) -> str:
    if source.kind == "file":
        return _file_id(source.name, repo, "code", "module")
    return note_id(Draft.model_construct(domain="code", content="", ref=source.name), "commit")


def _file_id(path: str, repo: str | None, domain: DomainName, kind: str) -> str:
    return note_id(Draft.model_construct(domain=domain, content="", path=path, repo=repo), kind)


def _with_related(
    view: View, note: Note, source: Source, depth: int, types: Collection[LinkType]
) -> Background:
    reached: dict[str, tuple[Note, Link]] = {}
    frontier = [note]
    for _ in range(depth):
        found = sorted(_next_notes(view, frontier, types), key=lambda pair: _rank(note, *pair))
        new = {n.id: (n, link) for n, link in found[::-1] if n.id not in (note.id, *reached)}
        reached |= {n.id: new[n.id] for n, _ in found if n.id in new}
        # Similarity is trusted for one hop, and nothing is behind an incident's other causes.
        frontier = [n for n, link in new.values() if link.origin != "local" and _leads_on(n)]
    kept = list(reached.values())[:_MOST_RELATED]
    weights, ids = even_weights(source.about), {note.id, *(other.id for other, _ in kept)}
    return Background(
        id=note.id,
        state="stored",
        note=brief_without_text(note).but(caveats=note.caveats[-3:]),
        related=tuple(_quoted(other, weights) for other, _ in kept),
        links=tuple(link for _, link in kept),
        findings=tuple(f for f in view.findings(ids) if f.state == "open" and f.note in ids),
    )


def _rank(source: Note, other: Note, link: Link) -> tuple[bool, bool, float, str]:
    """The request that merged a commit comes before the notes that are only mentioned."""
    merged = other.kind == "pull_request" and source.ref in other.strings("commits")
    return not merged, link.origin == "local", -link.confidence, other.id


def _incidents(view: View, source: Source, repo: str | None) -> tuple[Brief, ...]:
    keys = [attribute_key("tag", setting_tag(name)) for name in source.settings]
    found = view.lookup(keys, _MOST_INCIDENTS) if keys else {}
    notes = view.notes(id for key in keys for id in found.get(key, ())).values()
    own = [note for note in notes if note.kind == "incident" and note.repo in (None, repo)]
    weights = even_weights(" ".join(source.settings))
    return tuple(_quoted(note, weights) for note in own[:_MOST_INCIDENTS])


def _quoted(note: Note, weights: Mapping[str, float]) -> Brief:
    quoted = brief(note, weights, note.content[:_READ_CHARACTERS])
    return quoted.but(passage="") if quoted.passage.startswith("Merged from ") else quoted


def _next_notes(
    view: View, notes: Sequence[Note], types: Collection[LinkType]
) -> Iterator[tuple[Note, Link]]:
    by_id = {note.id: note for note in notes}
    for link in view.visible(view.hops(by_id, types, _FANOUT)):
        for end in link.ends & by_id.keys() if link.state == "accepted" else ():
            other = view.note(link.other(end))
            if other and _explains(other, by_id[end], link):
                yield other, link


def _explains(other: Note, note: Note, link: Link) -> bool:
    """Return whether `other` may say why `note` came about, or what became of it."""
    if link.type == "supersedes":
        return link.source == other.id
    if other.kind == "commit":
        return note.kind == "commit" and link.source == other.id and _is_merge(other)
    if KINDS[other.kind].is_reason or other.kind == "incident":
        # A file or a merge is like too many notes for similarity to speak of one line.
        return link.origin != "local" or not (note.path or _is_merge(note))
    is_remark = (
        other.kind in ("pull_request", "review", "feedback") or KINDS[other.kind].is_guidance
    )
    return is_remark and link.origin != "local" and not note.path


def _leads_on(note: Note) -> bool:
    return _is_merge(note) or note.kind in ("pull_request", "requirement", "decision")


def _is_merge(note: Note) -> bool:
    return note.kind == "commit" and bool(note.attributes.get("merge"))
