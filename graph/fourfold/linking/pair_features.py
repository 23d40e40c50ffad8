"""Chooses the pairs of notes to judge, and computes the features of each."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fourfold.linking.deploy_links import are_commits_known
from fourfold.linking.fact_features import fact_features
from fourfold.linking.file_pairs import need_a_reference
from fourfold.linking.neighbourhood import PAIRS, ROLES, Neighbourhood
from fourfold.linking.profiles import Profile
from fourfold.linking.rank_features import rank_table
from fourfold.linking.similarity import Group
from fourfold.schema.domains.code import changes_only_prose

#: A pair is not judged if it scores below this share of either note's best. A requirement has many
#: files, so the share for files is lower, unless there are so many that hundreds resemble anything.
_MIN_SHARE, _MIN_FILE_SHARE, _MANY_FILES = 0.9, 0.4, 1_000
#: Among more pairs with a file than this, the best may match well by luck.
_CROWD = 10_000


@dataclass(frozen=True, slots=True)
class Pair:
    a: Profile
    b: Profile
    """If one of the two is a module, it is this one."""
    signals: dict[str, float]
    decisive: bool
    """True if both notes' competing matches are known. Otherwise the features overrate the pair."""
    linked: bool
    fixed_confidence: float | None = None
    """The confidence of a link that is not judged again, and only informs the other pairs."""

    @property
    def ids(self) -> frozenset[str]:
        return frozenset((self.a.note.id, self.b.note.id))

    @property
    def family(self) -> str:
        """Which weights apply. A requirement has one or two decisions, but dozens of files."""
        return "modules" if self.b.role == "module" else "notes"


def pairs_to_judge(
    neighbourhood: Neighbourhood, linked: Mapping[frozenset[str], float]
) -> list[Pair]:
    """Return the pairs worth judging: each note's best few, and those that are already linked.

    `linked` has the confidence of each link that rests on similarity.
    """
    roles = sorted(
        (role for role in ROLES if neighbourhood.members.get(role)), key=lambda r: r == "module"
    )
    profiles = {id: p for role in roles for id, p in neighbourhood.members[role].items()}
    by_roles: dict[tuple[str, ...], set[frozenset[str]]] = defaultdict(set)
    own_roles = {profiles[id].role for id in neighbourhood.batch}
    found = []
    for ends in sorted(map(sorted, filter(profiles.keys().__ge__, linked))):
        a, b = sorted((profiles[id] for id in ends), key=lambda p: roles.index(p.role))
        if not neighbourhood.batch.isdisjoint(ends) or neighbourhood.may_change(a, b):
            by_roles[a.role, b.role].add(frozenset(ends))
        else:
            found.append(Pair(a, b, {}, False, True, linked[frozenset(ends)]))

    @cache
    def group(role: str) -> Group:
        members = neighbourhood.members[role]
        return Group([members[id] for id in sorted(members)])

    blocks = [
        (first, second)
        for first, second in itertools.combinations_with_replacement(roles, 2)
        if frozenset((first, second)) in PAIRS
        and (by_roles[first, second] or _both_searched(neighbourhood, first, second))
    ]
    aside = [b for b in blocks if neighbourhood.contested is not None and own_roles.isdisjoint(b)]
    for first, second in (block for block in blocks if block not in aside):
        found += _role_pairs(neighbourhood, group(first), group(second), by_roles[first, second])
    partners = _batch_partners(neighbourhood, found)
    for first, second in aside:
        if by_roles[first, second] or not neighbourhood.settled:
            found += _role_pairs(
                neighbourhood, group(first), group(second), by_roles[first, second], partners
            )
    return found


def _both_searched(neighbourhood: Neighbourhood, first: str, second: str) -> bool:
    return all(
        other in neighbourhood.whole
        or not neighbourhood.searched[other].isdisjoint(neighbourhood.members[own])
        for own, other in ((first, second), (second, first))
    )


def _batch_partners(neighbourhood: Neighbourhood, found: Iterable[Pair]) -> dict[str, set[str]]:
    """Return, for each note, the notes of the batch that it is paired with."""
    partners = defaultdict(set)
    for pair in () if neighbourhood.settled else found:
        for id, other in itertools.permutations((pair.a.note.id, pair.b.note.id)):
            if id in neighbourhood.batch:
                partners[other].add(id)
    return dict(partners)


def _role_pairs(
    neighbourhood: Neighbourhood,
    ours: Group,
    theirs: Group,
    linked: set[frozenset[str]],
    partners: Mapping[str, set[str]] | None = None,
) -> Iterator[Pair]:
    """Yield the pairs worth judging between the notes of two roles."""
    first, second = ours.profiles[0].role, theirs.profiles[0].role
    tied = set().union(*linked)
    ours_wanted, theirs_wanted = (
        neighbourhood.members[own].keys()
        if other in neighbourhood.whole
        else neighbourhood.searched[other] | tied
        for own, other in ((first, second), (second, first))
    )
    table = rank_table(ours, theirs, (ours_wanted, theirs_wanted))
    rows, columns, alike, sides = table.rows, table.columns, table.alike, table.sides
    pair_count = neighbourhood.sizes[first] * neighbourhood.sizes[second]
    crowd = math.log(max(1, pair_count / _CROWD))
    few_files = second == "module" and neighbourhood.sizes[second] <= _MANY_FILES
    min_share = _MIN_FILE_SHARE if few_files else _MIN_SHARE
    worth = (
        (sides[0].leading() | sides[1].leading().T)
        & sides[0].near(min_share)
        & sides[1].near(min_share).T
    )
    indexes = [{p.note.id: i for i, p in enumerate(side)} for side in (rows, columns)]
    known = np.outer(
        *(
            _mask(own, own if role in neighbourhood.whole else neighbourhood.searched[role])
            for own, role in zip(indexes, (second, first), strict=True)
        )
    )
    worth &= known
    if partners is not None:
        worth &= _triangles(indexes, partners)
    elif neighbourhood.contested is not None:
        new = worth & np.logical_or.outer(*(_mask(own, neighbourhood.batch) for own in indexes))
        # A competing note that has not been judged yet has no link, so its pairs must be scored
        # too.
        worth &= (
            new if neighbourhood.settled else np.logical_or.outer(new.any(axis=1), new.any(axis=0))
        )
    for x, y in itertools.chain(*(itertools.permutations(pair) for pair in linked)):
        if x in indexes[0] and y in indexes[1]:
            worth[indexes[0][x], indexes[1][y]] = True
    for i, j in np.argwhere(np.triu(worth, 1) if first == second else worth).tolist():
        a, b = rows[i], columns[j]
        is_linked = frozenset((a.note.id, b.note.id)) in linked
        if _decided_by_attributes(a, b) or (need_a_reference(a.note, b.note) and not is_linked):
            continue
        ends = [sides[0].of(i, j), sides[1].of(j, i)]
        if second != "module":
            ends.sort()
        signals = {
            "meaning": float(alike.meaning[i, j]),
            "words": math.sqrt(alike.words[i, j]),
            "label": math.sqrt(alike.label[i, j]),
            **{
                f"{name} {n}": value
                for n, end in enumerate(ends, 1)
                for name, value in zip(("share", "rank", "lead"), end, strict=True)
            },
            **fact_features(a, b),
        }
        if second == "module":
            signals["folder"] = float(table.score[i, j] - alike.blend[i, j])
            signals["crowd"] = crowd
        else:
            signals |= _word_features(a, b)
        yield Pair(a, b, signals, bool(known[i, j]), is_linked)


def _word_features(a: Profile, b: Profile) -> dict[str, float]:
    """A long note resembles many others, and one shared word may be chance where three are not."""
    shared = a.shared_words(b).values()
    shorter, longer = sorted((len(a.words), len(b.words)))
    return {
        "length 1": math.log1p(shorter),
        "length 2": math.log1p(longer),
        "shared words": math.log1p(len(shared)),
        "best shared word": math.sqrt(max(shared, default=0)),
    }


def _triangles(
    indexes: Sequence[Mapping[str, int]], partners: Mapping[str, set[str]]
) -> NDArray[np.bool_]:
    """Return a mask of the pairs whose notes are both paired with the same note of the batch."""
    ends: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, own in enumerate(indexes):
        for id in own.keys() & partners.keys():
            for partner in partners[id]:
                ends[partner][side].append(own[id])
    mask = np.zeros([*map(len, indexes)], np.bool_)
    cells = [cell for rows, columns in ends.values() for cell in itertools.product(rows, columns)]
    mask[[row for row, _ in cells], [column for _, column in cells]] = True
    return mask


def _mask(indexes: Mapping[str, int], ids: Iterable[str]) -> NDArray[np.bool_]:
    mask = np.zeros(len(indexes), np.bool_)
    mask[[indexes[id] for id in ids if id in indexes]] = True
    return mask


def _decided_by_attributes(a: Profile, b: Profile) -> bool:
    """Return whether attributes already decide a pair, such as what a deploy shipped."""
    roles = {a.role: a.note, b.role: b.note}
    if roles.keys() == {"commit", "deploy"}:
        return are_commits_known(roles["deploy"]) or roles["deploy"].at < roles["commit"].at
    if roles.keys() == {"commit", "decision"} and (record := roles["decision"].path):
        # A commit that writes a decision record is linked to it by its path, and must not be linked
        # to the other records in that folder.
        beside = {posixpath.dirname(path) for path in roles["commit"].strings("paths")}
        return changes_only_prose(roles["commit"]) and posixpath.dirname(record) in beside
    return roles.keys() == {"commit", "check"} and all(n.strings("paths") for n in roles.values())
