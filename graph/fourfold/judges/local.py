"""The judge that needs no key: references first, then a small fitted model of similarity."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from fourfold.findings.conflicts import LIMITING_KINDS
from fourfold.judges import thresholds
from fourfold.judges.thresholds import Thresholds
from fourfold.judges.weights import fitted, likelihood
from fourfold.linking import reasons
from fourfold.linking.agreement import Surroundings
from fourfold.linking.circumstances import circumstantial
from fourfold.linking.neighbourhood import Neighbourhood, Scout
from fourfold.linking.references import referenced
from fourfold.linking.signals import Pair, pairs
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import AUTHORITY, LAYERS, LinkState
from fourfold.text import retiring
from fourfold.text.pieces import clip
from fourfold.text.words import terms
from fourfold.writing.workspace import Workspace

#: Local links of these types come from rules, not from similarity.
_RULED = ("caused_by", "conflicts_with", "supersedes")
_ALL_TYPES = [type for types in LAYERS.values() for type in types]
_KNOWN_LINKS = 12
#: A requirement's likeliest limits are proposed even on thin evidence, so that the agent sees them.
_LIMITS_SHOWN = 2
_THIN = 0.05
#: Doubts are for somebody to settle, so a note gets few. Files come in folders, and get more.
_MOST_DOUBTS = {"notes": 4, "modules": 60}
#: A smaller change of confidence is not worth a write.
_DRIFT = 0.05
_CLEARLY_BEST = 0.25


@dataclass(frozen=True, slots=True)
class Case:
    """A neighbourhood, with the links that are already known in it."""

    hood: Neighbourhood
    pairs: list[Pair]
    stated: list[Link]

    def surroundings(self, odds: Sequence[float]) -> Surroundings:
        profiles = {id: p for group in self.hood.members.values() for id, p in group.items()}
        return Surroundings(profiles, self.stated, self.pairs, odds)


class LocalJudge:
    def __init__(self) -> None:
        self._scout = Scout()

    def rule(self, space: Workspace, ids: list[str]) -> None:
        batch = list(space.view.notes(ids).values())
        cuts = thresholds.of_project(space.view)
        weights = fitted()
        for case in self.cases(space, batch):
            alone = [likelihood(weights.alone[pair.family], pair.signals) for pair in case.pairs]
            around = case.surroundings(alone)
            judged = [
                (
                    pair,
                    likelihood(weights.together[pair.family], pair.signals | around.signals(pair)),
                )
                for pair in case.pairs
            ]
            _decide(space, case.hood, judged, cuts)
            _retire(space, case.hood, judged)

    def cases(self, space: Workspace, batch: list[Note]) -> list[Case]:
        """Puts the links that need no judging, and returns what does."""
        view = space.view
        space.load_links(note.id for note in batch)
        _put_stated(space, batch, [*referenced(view, batch), *circumstantial(view, batch)])
        return [self._case(space, hood) for hood in self._scout.slices(view, batch)]

    def _case(self, space: Workspace, hood: Neighbourhood) -> Case:
        view = space.view
        if hood.is_everything:
            space.load_links(id for group in hood.members.values() for id in group)
        near = {id for id, _ in hood.searched} - hood.batch
        known = {k.key: k for k in view.store.walk(view.scope, near, _ALL_TYPES, 1, _KNOWN_LINKS)}
        owners = (
            [id for group in hood.members.values() for id in group]
            if hood.is_everything
            else hood.batch
        )
        known |= {link.key: link for id in owners for link in space.links_at(id)}
        stated = [k for k in known.values() if k.origin != "local" or k.type == "supersedes"]
        cited = {
            end for link in stated if not hood.batch.isdisjoint(link.ends) for end in link.ends
        }
        hood.add(self._scout.profiles.of(view, sorted(cited)).values())
        linked = {link.ends for link in known.values() if _by_similarity(link)}
        return Case(hood, pairs(hood, linked), stated)


def _by_similarity(link: Link) -> bool:
    return link.origin == "local" and link.type not in _RULED


def _put_stated(space: Workspace, batch: list[Note], links: list[Link]) -> None:
    """One link a pair: the most telling of those stated."""
    best: dict[frozenset[str], Link] = {}
    for link in sorted(
        links,
        key=lambda k: (
            k.state != "accepted",
            k.type != "supersedes",
            k.type == "relates_to",
            -k.confidence,
            k.key,
            k.reason,
        ),
    ):
        best.setdefault(link.ends, link)
    for link in best.values():
        known = space.between(link.source, link.target)
        if any(AUTHORITY[old.origin] > AUTHORITY["reference"] for old in known):
            continue
        rivals = [old for old in known if old.type != "conflicts_with"]
        firm = [old for old in rivals if old.origin == "reference" and old.state == "accepted"]
        if firm and (
            link.type != "supersedes"
            or link.state != "accepted"
            or link.key in [k.key for k in firm]
        ):
            continue
        if any(
            old.key == link.key and AUTHORITY[old.origin] > AUTHORITY[link.origin] for old in known
        ):
            continue
        for old in rivals:
            if AUTHORITY[old.origin] <= AUTHORITY[link.origin]:
                space.drop_link(old)
        space.put_link(link)
    for note in batch:
        for old in space.links_at(note.id) if note.version > 1 else ():
            # Links outlive an edit, but a status cannot rest on words that are gone.
            if (old.type, old.origin) == ("supersedes", "reference") and old.key not in {
                k.key for k in best.values()
            }:
                space.drop_link(old)


def _decide(
    space: Workspace, hood: Neighbourhood, judged: list[tuple[Pair, float]], cuts: Thresholds
) -> None:
    private = any(note.private for note in space.view.notes(hood.batch).values())
    for pair, odds, state in _states(judged, cuts):
        new = not hood.batch.isdisjoint(pair.ids)
        if not new and (private or pair.a.note.private or pair.b.note.private):
            continue
        if new or hood.is_everything:
            _put_judged(space, pair, odds, state, may_rise=pair.decisive)
        elif state != "accepted" and pair.linked:
            _put_judged(space, pair, odds, state, may_rise=False)


def _states(
    judged: list[tuple[Pair, float]], cuts: Thresholds
) -> list[tuple[Pair, float, LinkState | None]]:
    seen: dict[tuple[str, str], int] = defaultdict(int)
    found: list[tuple[Pair, float, LinkState | None]] = []
    for pair, odds in sorted(judged, key=lambda item: -item[1]):
        a, b = pair.a.note, pair.b.note
        state: LinkState | None = None
        limit = a.kind == "requirement" and b.kind in LIMITING_KINDS and b.domain != a.domain
        seen[a.id, "limits"] += limit
        doubts = [(a.id, pair.family), (b.id, pair.family)]
        if odds >= cuts.accept:
            state = "accepted"
        elif limit and seen[a.id, "limits"] <= _LIMITS_SHOWN and odds >= _THIN:
            state = "proposed"
        elif odds >= cuts.propose and all(seen[key] < _MOST_DOUBTS[pair.family] for key in doubts):
            state = "proposed"
            seen.update({key: seen[key] + 1 for key in doubts})
        found.append((pair, odds, state))
    return found


def _put_judged(
    space: Workspace, pair: Pair, odds: float, state: LinkState | None, *, may_rise: bool
) -> None:
    a, b = pair.a.note, pair.b.note
    known = [
        k for k in space.between(a.id, b.id) if k.type != "conflicts_with" or k.origin != "local"
    ]
    if not all(map(_by_similarity, known)):
        return
    old = known[0] if known else None
    rises = old is None or odds > old.confidence
    edited = (
        old is not None
        and max(
            a.changed if a.version > 1 else old.since, b.changed if b.version > 1 else old.since
        )
        > old.since
    )
    if (rises and not may_rise) or (edited and not rises):
        return
    if old and old.state == state and abs(old.confidence - odds) < _DRIFT:
        return
    if old:
        space.drop_link(old)
    if state:
        ends = reasons.typed(a, b)
        shared = {t: w * pair.b.words[t] for t, w in pair.a.words.items() if t in pair.b.words}
        reason = old.reason if old else reasons.quoting(ends[0], ends[1], shared)
        link = reasons.link(ends, reason, "local", odds, state)
        space.put_link(link.but(since=old.since) if old else link)


def _retire(space: Workspace, hood: Neighbourhood, judged: list[tuple[Pair, float]]) -> None:
    """A written decision that says it replaces something, and one clearly best earlier one."""
    options: dict[str, list[tuple[float, Note, Note]]] = defaultdict(list)
    for pair, odds in judged:
        old, new = sorted((pair.a.note, pair.b.note), key=lambda note: note.at)
        if old.kind == new.kind == "decision" and old.at < new.at and not new.path:
            options[new.id].append((odds, old, new))
    for found in options.values():
        (odds, old, new), *others = sorted(found, key=lambda option: -option[0])
        sentence = retiring.replacing(new.content)
        if not sentence or hood.batch.isdisjoint((old.id, new.id)):
            continue
        known = space.between(new.id, old.id)
        named = any(k.type == "supersedes" and k.source == new.id for k in space.links_at(new.id))
        clear = odds >= _CLEARLY_BEST and all(odds >= other[0] + _CLEARLY_BEST for other in others)
        about = set(terms(sentence)) & set(terms(old.text))
        if (
            clear
            and about
            and not named
            and not any(AUTHORITY[k.origin] > AUTHORITY["reference"] for k in known)
        ):
            for link in filter(_by_similarity, known):
                space.drop_link(link)
            reason = f"the decision says “{clip(sentence, 140)}”"
            space.put_link(reasons.link((new, old, "supersedes"), reason, "local", max(odds, 0.7)))
