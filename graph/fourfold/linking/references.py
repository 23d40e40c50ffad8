"""Links notes that refer to each other by name, whichever of the two arrived first."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from fourfold.graph.view import View
from fourfold.linking.named_changes import closes, role_of
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.releases import release_tag
from fourfold.model.visibility import is_comment
from fourfold.model.vocabulary import LinkType
from fourfold.rules.revision_grounds import is_mainline_of_revert
from fourfold.schema import keys
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.domains.requirements import is_action_item
from fourfold.schema.keys import Mention
from fourfold.schema.link_building import default_link_ends, make_link
from fourfold.schema.link_types import LINKS
from fourfold.schema.name_matching import FOCUSED_PATHS, resolve_name, share_ref_by_chance
from fourfold.schema.triggers import may_supersede
from fourfold.text.mentions import Name

#: If more notes than this have one name, the name identifies none of them.
_NAMESAKES = 40
#: A ticket that more notes cite is an epic: it says little about any one of them.
_SAME_TICKET = 40
#: A person or team that more notes name is too common to link them.
_SAME_SUBJECT = 12
_CITERS = 20_000
_DOCUMENTS = frozenset(KINDS.names(lambda kind: kind.is_document))
#: A post-mortem is dated by the day on which it began, and its cause may have landed later that day
#: or, across a time zone, on the next.
_SAME_INCIDENT = timedelta(days=2)
_ID = re.compile(r"[0-9a-f]{16}")


def reference_links(view: View, batch: Sequence[Note]) -> list[Link]:
    """Return every link that rests on a name and has an end in the batch."""
    ids = {note.id for note in batch}
    names = {
        s for note in batch for name in keys.names_of(note) for s in keys.index_spellings(name)
    }
    names |= {
        s
        for note in batch
        for s in keys.lookup_spellings(Name("sha", note.id))
        # In a text, a note's id looks like a sha.
    }
    citers = view.lookup([keys.cites_key(s) for s in names], _CITERS)
    citing = view.notes(
        [*(note.id for note in batch), *(id for found in citers.values() for id in found)]
    )
    # A release cites thousands of commits, and only those in the batch can gain a link.
    mentions = {
        id: [
            mention
            for mention in view.mentions(note)
            if id in ids or not names.isdisjoint(keys.lookup_spellings(mention.name))
        ]
        for id, note in citing.items()
    }
    wanted = {
        keys.named_key(s)
        for found in mentions.values()
        for m in found
        for s in keys.lookup_spellings(m.name)
    }
    named = view.lookup(wanted, _NAMESAKES)
    stated_ids = [
        m.name.value for found in mentions.values() for m in found if _ID.fullmatch(m.name.value)
    ]
    view.notes([*stated_ids, *(id for found in named.values() for id in found)])
    links, unknown = [], []
    for id, note in citing.items():
        for mention in mentions[id]:
            filed = [
                i
                for s in keys.lookup_spellings(mention.name)
                for i in named.get(keys.named_key(s), [])
            ]
            by_id = view.notes([mention.name.value] if mention.name.value in stated_ids else [])
            targets = list(by_id.values()) or resolve_name(
                mention.name, list(view.notes(filed).values()), note.repo, note
            )
            if _is_in_postmortem(note) and [t.kind for t in targets] == ["pull_request"]:
                # What it says of a request holds for the commit that merged it.
                commits = [n for n in view.notes(filed).values() if n.kind == "commit"]
                merged = resolve_name(mention.name, commits, note.repo, note)[:1]
                links += [_mention_link(note, mention, commit, 1) for commit in merged]
            one_ticket = mention.name.family == "ref" and not share_ref_by_chance(targets)
            links += [
                _mention_link(note, mention, target, 1 if one_ticket else len(targets))
                for target in targets
                if target.id != id
            ]
            if id in ids and not any(target.kind != "commit" for target in targets):
                unknown.append((note, mention))
    links += _co_citation_links(view, unknown)
    links += _document_links(view, batch)
    return [one for one in links if not ids.isdisjoint(one.ends)]


def _mention_link(note: Note, mention: Mention, target: Note, namesakes: int) -> Link:
    is_change = LINKS["caused_by"].joins(note.kind, target.kind) or KINDS[target.kind].is_code
    if note.kind == "incident" and is_change and not mention.type and namesakes == 1:
        return _change_link(note, mention, target)
    ends = default_link_ends(note, target, stated=True)
    source, other = (target, note) if mention.inbound else (note, target)
    if mention.type and _allows_type(mention, source, other):
        ends = source, other, mention.type
    elif mention.type or (
        ends[2] == "implements" and mention.name.family == "file" and note.kind == "commit"
    ):
        ends = source, other, "relates_to"
    elif ends[2] == "relates_to":
        ends = note, target, "relates_to"
    reason = f"the {note.kind.replace('_', ' ')} says “{mention.quote}”"
    if ends[2] == "deployed_in" and mention.stated and note.source == "git":
        reason = f"the commit first shipped in {release_tag(note) or 'this deploy'}"
    elif release_tag(note) and mention.stated and target.path:
        reason = f"its entry in {target.path} says “{mention.quote}”"
    if namesakes > 1:
        return make_link(
            ends,
            f"{reason}, which {namesakes} notes answer to",
            "reference",
            1 / namesakes,
            "proposed",
        )
    return make_link(ends, reason, "reference")


def _change_link(incident: Note, mention: Mention, change: Note) -> Link:
    """Link an incident to a change or a file that it names, as its cause if it says so."""
    role, quote = role_of(incident.content, mention.name) or ("other", mention.quote)
    type: LinkType = "relates_to"
    slack = _SAME_INCIDENT if incident.path else timedelta()
    if role == "cause" and (change.path or change.at - incident.at <= slack):
        type = "caused_by"
    elif role == "fix" and change.path:
        type = "affects"
    says = "names it as a fix:" if role == "fix" else "says"
    return make_link((incident, change, type), f"the incident {says} “{quote}”", "reference")


def _allows_type(mention: Mention, source: Note, target: Note) -> bool:
    if mention.type == "implements" and mention.name.family in ("number", "ref"):
        # A request may close a bug report, which is nothing to implement.
        return KINDS[target.kind].is_reason
    return mention.type != "supersedes" or _can_supersede(mention, source, target)


def _can_supersede(mention: Mention, new: Note, old: Note) -> bool:
    if new.kind == old.kind == "commit" and not mention.stated:
        # A merge lists other commits' titles, and a word in one of them says nothing of the next.
        lists_commits = (old if mention.inbound else new).attributes.get("merge")
        if lists_commits or new.at < old.at or is_mainline_of_revert(new, old):
            return False
    return may_supersede(new, old)


def _co_citation_links(view: View, mentions: list[tuple[Note, Mention]]) -> Iterator[Link]:
    """Yield links between notes that cite one ticket, or name one team, that has no note itself."""
    mentions = [(n, m) for n, m in mentions if m.name.family in ("ref", "number", "subject")]
    spelled = {keys.cites_key(keys.lookup_spellings(m.name)[0]) for _, m in mentions}
    citers = view.lookup(spelled, _SAME_TICKET + 1)
    view.notes(id for found in citers.values() if len(found) <= _SAME_TICKET for id in found)
    for note, mention in mentions:
        name = mention.name
        found = citers.get(keys.cites_key(keys.lookup_spellings(name)[0]), [])
        if len(found) > (_SAME_SUBJECT if name.family == "subject" else _SAME_TICKET):
            continue
        for other in view.notes(found).values():
            if other.id != note.id and (
                made := _co_citation_link(view, note, other, name, len(found))
            ):
                yield made


def _co_citation_link(view: View, note: Note, other: Note, name: Name, citers: int) -> Link | None:
    if name.family == "subject":
        if not (keys.is_remark(note, note.kind) or keys.is_remark(other, other.kind)):
            return None
        return make_link(
            default_link_ends(note, other), f"both name “{name.value}”", "reference", 0.7
        )
    # A comment is read in its thread, and an action item is linked to its own post-mortem.
    in_postmortems = _is_in_postmortem(note) and _is_in_postmortem(other)
    if note.domain == other.domain or in_postmortems or is_comment(note) or is_comment(other):
        return None
    if name.family == "number":
        theirs = {
            m.name.repo or other.repo
            for m in view.mentions(other)
            if (m.name.family, m.name.value) == ("number", name.value)
        }
        if (name.repo or note.repo) not in theirs or not _cites_same_issue(note, other, name):
            return None
    spelling = f"#{name.value}" if name.family == "number" else name.value.upper()
    muted = not MUTED_TAGS.isdisjoint((*note.tags, *other.tags))
    confidence = 0.4 if muted else 0.9 - 0.25 * citers / _SAME_TICKET
    return make_link(
        default_link_ends(note, other),
        f"both cite {spelling}",
        "reference",
        confidence,
        "proposed" if muted else "accepted",
    )


def _cites_same_issue(a: Note, b: Note, name: Name) -> bool:
    """Return False for a post-mortem and a commit that only mentions the number.

    A post-mortem is about several repositories, and such a number is often of another one.
    """
    for report, commit in ((a, b), (b, a)):
        if _is_in_postmortem(report) and commit.kind == "commit":
            return closes(commit.content, name.value)
    return True


def _is_in_postmortem(note: Note) -> bool:
    return bool(note.path) and (note.kind == "incident" or is_action_item(note))


def _is_settings_file(note: Note) -> bool:
    return note.kind == "config" and note.title == note.path


def _document_links(view: View, batch: Sequence[Note]) -> Iterator[Link]:
    """Yield links from commits to the documents that they change."""
    documents = [n for n in batch if n.kind in _DOCUMENTS and n.path]
    former = [
        keys.touches_key(p) for n in documents for p in [n.path or "", *n.strings("former_paths")]
    ]
    touching = view.lookup(former, _CITERS)
    near = view.notes(
        [*(note.id for note in batch), *(id for found in touching.values() for id in found)]
    )
    commits = [
        n for n in near.values() if n.kind == "commit" and len(n.strings("paths")) <= FOCUSED_PATHS
    ]
    commits = [n for n in commits if MUTED_TAGS.isdisjoint(n.tags)]
    files = {
        keys.named_key(f"file:/{path}") for commit in commits for path in commit.strings("paths")
    }
    filed = view.lookup(files, _NAMESAKES)
    view.notes(id for found in filed.values() for id in found)
    for commit in commits:
        for path in commit.strings("paths"):
            held = view.notes(filed.get(keys.named_key(f"file:/{path}"), [])).values()
            held_here = [n for n in held if n.kind in _DOCUMENTS and n.repo == commit.repo]
            # A whole file of settings, like one of code, finds its commits by their paths.
            held_here = [n for n in held_here if not (is_action_item(n) or _is_settings_file(n))]
            for note in held_here:
                # If a file holds several notes, a commit is linked only to those that it wrote.
                if note.attributes.get("tracker") or (
                    len(held_here) > 1 and commit.at not in (note.at, note.changed)
                ):
                    continue
                yield make_link(
                    (commit, note, "relates_to"), f"the commit changes {path}", "reference", 0.6
                )
