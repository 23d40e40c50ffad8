"""Leads from a passage of a long file to what lies behind that passage.

A link at such a file is about the file as a whole, and says little about any one comment in it.
"""

import re
from collections.abc import Iterator

from fourfold.graph.note_names import find_by_parsed_name
from fourfold.graph.view import View
from fourfold.model.records import Link, Note
from fourfold.model.source_lines import has_lines
from fourfold.retrieval.scoring import Hit, is_record
from fourfold.schema.domains.declaration import MUTED_TAGS
from fourfold.schema.keys import touches_key
from fourfold.schema.link_building import make_link
from fourfold.stores.records import Filter
from fourfold.text.mentions import names_in
from fourfold.text.words import terms

#: A file with more text than this, which is two passages, has several subjects.
_ONE_SUBJECT = 1_200
#: How many of a file's newest commits are searched, read, and linked.
_SEARCHED, _READ, _LINKED = 2_000, 8, 2
#: A name that more notes than this have, in all its parts, does not single out a commit.
_RARE = 40
_CODE = re.compile(r"\A#+ .*|^```\n(?s:.*?)^```", re.MULTILINE)
_NAME = re.compile(r"[A-Za-z_][\w-]{2,}")
_MOST_NAMES = 12


def explains_passages(link: Link, source: Note, target: Note) -> bool:
    """Return whether a stored link can lead from an explanation to more of its reasons.

    At a file with many subjects, only a record that governs the whole file can.
    """
    if link.origin in ("agent", "person"):
        return True
    if not MUTED_TAGS.isdisjoint((*source.tags, *target.tags)):
        return link.type in ("supersedes", "caused_by")
    if _has_many_subjects(source) or _has_many_subjects(target):
        return link.state == "accepted" and (is_record(source) or is_record(target))
    return True


def _has_many_subjects(note: Note) -> bool:
    """Return whether a note is a long source file, configuration file, guide or changelog."""
    return has_lines(note) and not is_record(note) and len(note.content) > _ONE_SUBJECT


def links_of_passage(view: View, hit: Hit) -> list[Link]:
    """Return links to the notes that a hit's passage cites, and to the commits behind its code."""
    links = [*_cited(view, hit), *_commits_behind(view, hit)] if has_lines(hit.note) else []
    if not links:
        return []
    refused = {k.ends for k in view.links([hit.note.id]) if k.state == "rejected"}
    return [link for link in links if link.ends not in refused]


def _cited(view: View, hit: Hit) -> Iterator[Link]:
    names = dict.fromkeys(name for name, _ in names_in(hit.passage) if name.family != "file")
    for name in list(names)[:_LINKED]:
        for note in find_by_parsed_name(view, name, hit.note.repo)[:1]:
            if note.id != hit.note.id and note.repo in (hit.note.repo, name.repo, None):
                cited = f"#{name.value}" if name.family == "number" else note.name
                reason = f"the passage cites {cited}"
                yield make_link((hit.note, note, "relates_to"), reason, "reference", 0.9)


def _commits_behind(view: View, hit: Hit) -> Iterator[Link]:
    """Yield links from the explained commits that changed a rare name of the passage's code."""
    file, code = hit.note, " ".join(_CODE.findall(hit.passage))
    if file.kind not in ("module", "config") or not file.path:
        return
    stems = {name: terms(name) for name in _NAME.findall(code)}
    counts = view.word_counts(stem for own in stems.values() for stem in own)
    # A name of several words is rarer than any of them.
    uses = {n: min(map(counts.of, own)) / len(own) ** 2 for n, own in stems.items() if own}
    rare = sorted((name for name in uses if uses[name] <= _RARE), key=uses.__getitem__)[
        :_MOST_NAMES
    ]
    if not rare:
        return
    keys = [touches_key(path) for path in (file.path, *file.strings("former_paths"))]
    touching = frozenset(id for ids in view.lookup(keys, _SEARCHED).values() for id in ids)
    where = view.limit_to_scope(Filter("code", ("commit",), ids=touching))
    found = view.matching(where, [[stem for name in rare for stem in stems[name]]], _READ)[0]
    behind = []
    for commit in view.notes(found).values():
        changed = str(commit.attributes.get("names", "")).split()
        if commit.repo == file.repo and (shared := [name for name in rare if name in changed]):
            # The fewer other names it changed, the more its message is about these.
            behind.append((len(shared) / len(changed), shared, commit))
    for _, shared, commit in sorted(behind, key=lambda row: -row[0])[:_LINKED]:
        reason = f"the commit changes {', '.join(shared[:3])} in {file.path}"
        yield make_link((commit, file, "relates_to"), reason, "reference", 0.8)
