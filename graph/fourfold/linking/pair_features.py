"""What speaks for and against a link between two notes, taken pair by pair."""

import itertools
import math
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fourfold.linking.neighbourhood import PAIRS, ROLES, Neighbourhood
from fourfold.linking.profiles import Profile
from fourfold.linking.rank_features import tabulate
from fourfold.linking.similarity import Group
from fourfold.schema.domains.code import changes_only_prose

#: A pair that is far down either end's list is not judged. Files come many to a requirement,
#: unless there are so many that hundreds resemble anything.
_WITHIN_REACH, _FILES_WITHIN_REACH, _MANY_FILES = 0.9, 0.4, 1_000
_WEEK = timedelta(days=7)
#: One piece of work goes from request to decision to code in about this long.
_EPISODE = timedelta(days=21)


@dataclass(frozen=True, slots=True)
class Pair:
    a: Profile
    b: Profile
    """The module, if there is one."""
    signals: dict[str, float]
    decisive: bool
    """Both ends' rivals are known. Otherwise the signals flatter the pair."""
    linked: bool
    likeness: float
    """Meaning and words together, whatever the rivals."""
    crowd: float
    """The log of the number of such pairs in the project."""
    standing: float | None = None
    """The confidence of a link that is not judged again, and only informs the other pairs."""

    @property
    def ids(self) -> frozenset[str]:
        return frozenset((self.a.note.id, self.b.note.id))

    @property
    def family(self) -> str:
        """A requirement has one or two decisions but dozens of files: they are weighed apart."""
        return "modules" if self.b.role == "module" else "notes"


def pairs(hood: Neighbourhood, linked: Mapping[frozenset[str], float]) -> list[Pair]:
    """The pairs worth judging: each note's best few, and those that are linked already.

    `linked` has the confidence of each link that rests on similarity.
    """
    roles = sorted((role for role in ROLES if hood.members.get(role)), key=lambda r: r == "module")
    profiles = {id: p for role in roles for id, p in hood.members[role].items()}
    by_roles: dict[tuple[str, ...], set[frozenset[str]]] = defaultdict(set)
    own_roles = {profiles[id].role for id in hood.batch}
    found = []
    for ends in sorted(map(sorted, filter(profiles.keys().__ge__, linked))):
        a, b = sorted((profiles[id] for id in ends), key=lambda p: roles.index(p.role))
        if not hood.batch.isdisjoint(ends) or hood.is_open(a, b):
            by_roles[a.role, b.role].add(frozenset(ends))
        else:
            found.append(Pair(a, b, {}, False, True, 0, 0, linked[frozenset(ends)]))

    @cache
    def group(role: str) -> Group:
        members = hood.members[role]
        return Group([members[id] for id in sorted(members)])

    blocks = [
        (first, second)
        for first, second in itertools.combinations_with_replacement(roles, 2)
        if frozenset((first, second)) in PAIRS
        and (by_roles[first, second] or _knows_any(hood, first, second))
    ]
    aside = [b for b in blocks if hood.contested is not None and own_roles.isdisjoint(b)]
    for first, second in (block for block in blocks if block not in aside):
        found += _block(hood, group(first), group(second), by_roles[first, second])
    suitors = _suitors(hood, found)
    for first, second in aside:
        if by_roles[first, second] or not hood.settled:
            found += _block(hood, group(first), group(second), by_roles[first, second], suitors)
    return found


def _knows_any(hood: Neighbourhood, first: str, second: str) -> bool:
    return all(
        other in hood.whole or not hood.searched[other].isdisjoint(hood.members[own])
        for own, other in ((first, second), (second, first))
    )


def _suitors(hood: Neighbourhood, found: Iterable[Pair]) -> dict[str, set[str]]:
    """For each note, those of the batch that it is paired with."""
    suitors = defaultdict(set)
    for pair in () if hood.settled else found:
        for id, other in itertools.permutations((pair.a.note.id, pair.b.note.id)):
            if id in hood.batch:
                suitors[other].add(id)
    return dict(suitors)


def _block(
    hood: Neighbourhood,
    ours: Group,
    theirs: Group,
    linked: set[frozenset[str]],
    suitors: Mapping[str, set[str]] | None = None,
) -> Iterator[Pair]:
    first, second = ours.profiles[0].role, theirs.profiles[0].role
    tied = set().union(*linked)
    ours_wanted, theirs_wanted = (
        hood.members[own].keys() if other in hood.whole else hood.searched[other] | tied
        for own, other in ((first, second), (second, first))
    )
    table = tabulate(ours, theirs, (ours_wanted, theirs_wanted))
    rows, columns, alike, sides = table.rows, table.columns, table.alike, table.sides
    crowd = math.log(max(1, hood.sizes[first]) * max(1, hood.sizes[second]))
    few_files = second == "module" and hood.sizes[second] <= _MANY_FILES
    reach = _FILES_WITHIN_REACH if few_files else _WITHIN_REACH
    worth = (
        (sides[0].leading() | sides[1].leading().T) & sides[0].near(reach) & sides[1].near(reach).T
    )
    places = [{p.note.id: i for i, p in enumerate(side)} for side in (rows, columns)]
    known = np.outer(
        *(
            _among(own, own if role in hood.whole else hood.searched[role])
            for own, role in zip(places, (second, first), strict=True)
        )
    )
    worth &= known
    if suitors is not None:
        worth &= _triangles(places, suitors)
    elif hood.contested is not None:
        new = worth & np.logical_or.outer(*(_among(own, hood.batch) for own in places))
        # A rival that is yet to be judged has no link to speak for it.
        worth &= new if hood.settled else np.logical_or.outer(new.any(axis=1), new.any(axis=0))
    for x, y in itertools.chain(*(itertools.permutations(pair) for pair in linked)):
        if x in places[0] and y in places[1]:
            worth[places[0][x], places[1][y]] = True
    for i, j in np.argwhere(np.triu(worth, 1) if first == second else worth).tolist():
        a, b = rows[i], columns[j]
        stands = frozenset((a.note.id, b.note.id)) in linked
        if _settled(a, b):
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
            **(
                {"folder": float(table.score[i, j] - alike.blend[i, j])}
                if second == "module"
                else _circumstances(a, b)
            ),
        }
        yield Pair(a, b, signals, bool(known[i, j]), stands, float(alike.blend[i, j]), crowd)


def _triangles(
    places: Sequence[Mapping[str, int]], suitors: Mapping[str, set[str]]
) -> NDArray[np.bool_]:
    """The pairs whose ends are both paired with one note of the batch, and so speak for it."""
    ends: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, own in enumerate(places):
        for id in own.keys() & suitors.keys():
            for suitor in suitors[id]:
                ends[suitor][side].append(own[id])
    mask = np.zeros([*map(len, places)], np.bool_)
    cells = [cell for rows, columns in ends.values() for cell in itertools.product(rows, columns)]
    mask[[row for row, _ in cells], [column for _, column in cells]] = True
    return mask


def _among(places: Mapping[str, int], ids: Iterable[str]) -> NDArray[np.bool_]:
    mask = np.zeros(len(places), np.bool_)
    mask[[places[id] for id in ids if id in places]] = True
    return mask


def _settled(a: Profile, b: Profile) -> bool:
    """Their attributes say it all: what a deploy shipped, or which files a test ran."""
    roles = {a.role: a.note, b.role: b.note}
    if roles.keys() == {"commit", "deploy"}:
        return bool(roles["deploy"].strings("commits")) or roles["deploy"].at < roles["commit"].at
    if roles.keys() == {"commit", "decision"} and (record := roles["decision"].path):
        # A commit that writes a record is linked to that one by its path, not to its neighbours.
        beside = {posixpath.dirname(path) for path in roles["commit"].strings("paths")}
        return changes_only_prose(roles["commit"]) and posixpath.dirname(record) in beside
    return roles.keys() == {"commit", "check"} and all(n.strings("paths") for n in roles.values())


def _circumstances(a: Profile, b: Profile) -> dict[str, float]:
    earlier, later = sorted((a, b), key=lambda profile: profile.note.at)
    gap = later.note.at - earlier.note.at
    measured = (
        a.measured
        and b.measured
        and any(x.comparable(y) and x.dimension != "duration" for x in a.figures for y in b.figures)
    )
    facts = {
        " and ".join(sorted((a.role, b.role))): True,
        "comparable figures": measured,
        "minor incident": "minor" in a.note.tags or "minor" in b.note.tags,
        "built before asked": earlier.role in ("commit", "check", "deploy")
        and later.role in ("requirement", "feedback", "decision")
        and gap > _WEEK,
    }
    signals = {name: 1.0 for name, holds in facts.items() if holds}
    if any(note.at == note.recorded for note in (a.note, b.note)):
        return signals | {"undated": 1}
    planned = {a.role, b.role} <= {"requirement", "decision", "commit"}
    return signals | {"same episode" if planned else "same season": math.exp(-gap / _EPISODE)}
