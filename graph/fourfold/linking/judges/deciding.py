"""From the likelihood of each pair to the links that are accepted, proposed or withdrawn."""

from collections import Counter, defaultdict

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.judges.thresholds import Thresholds
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.linking.pair_features import Pair
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link, Note
from fourfold.model.vocabulary import AUTHORITY, LinkState
from fourfold.rules.findings.limits import limits
from fourfold.schema import link_reasons
from fourfold.schema.link_types import LINKS
from fourfold.text import retiring
from fourfold.text.pieces import clip

Judged = list[tuple[Pair, float]]

#: A requirement's likeliest limits are proposed even on thin evidence, so that the agent sees them.
_LIMITS_SHOWN = 2
_THIN = {True: 0.025, False: 0.1}
#: Doubts are for somebody to settle, so a note gets few. Files come in folders, and get more.
_MOST_DOUBTS = {"notes": 4, "modules": 100}
#: Likeness alone makes a note sure of this many files, and a file of so many notes of a kind.
_MOST_FILES = (5, 2)
#: A link to a file is right less often than its likelihood says, outside the tuning sets.
_FILE_MARGIN = 0.08
#: A smaller change of confidence is not worth a write.
_DRIFT = 0.05
#: Words that retire something say that there is a target. It must be this likely, and this many
#: times likelier than the next.
_PLAUSIBLE, _CLEARLY_BEST = 0.2, 2
_RETIRING_CONFIDENCE = 0.7


def by_similarity(link: Link) -> bool:
    return link.origin == "local" and not LINKS[link.type].by_rule_only


def decide(space: UnitOfWork, hood: Neighbourhood, judged: Judged, cuts: Thresholds) -> None:
    private = any(note.private for note in space.view.notes(hood.batch).values())
    for pair, odds, state in _states(_with_dropped(space, judged), cuts):
        new = not hood.batch.isdisjoint(pair.ids)
        if private and not new:
            continue
        if new or hood.is_everything:
            _put(space, pair, odds, state, may_rise=pair.decisive)
        elif state != "accepted" and pair.linked and pair.decisive:
            _put(space, pair, odds, state, may_rise=False)


def put_supersessions(space: UnitOfWork, hood: Neighbourhood, judged: Judged) -> None:
    """A written decision that says it replaces something, and one clearly best earlier one."""
    for new, old, odds in _clear_targets(judged, "decision", "decision"):
        sentence = (
            None
            if new.path
            else retiring.replacing(link_reasons.prose(new), old.title, old.content)
        )
        if not sentence or hood.batch.isdisjoint((old.id, new.id)) or (new.private != old.private):
            continue
        known = space.between(new.id, old.id)
        named = any(k.type == "supersedes" and k.source == new.id for k in space.links_at(new.id))
        ruled = any(
            AUTHORITY[k.origin] > AUTHORITY["reference"] or k.state == "rejected" for k in known
        )
        if not named and not ruled:
            for link in filter(by_similarity, known):
                space.drop_link(link)
            reason = f"the decision says “{clip(sentence, 140)}”"
            confidence = max(odds, _RETIRING_CONFIDENCE)
            space.put_link(link_reasons.link((new, old, "supersedes"), reason, "local", confidence))


def _with_dropped(space: UnitOfWork, judged: Judged) -> Judged:
    """Feedback that gives something up, and cites no requirement, is about its likeliest one."""
    meant = {
        frozenset((feedback.id, requirement.id))
        for feedback, requirement, _ in _clear_targets(judged, "feedback", "requirement")
        if retiring.dropping(link_reasons.prose(feedback))
        and all(link.origin == "local" for link, _ in space.neighbours(feedback.id, "requirement"))
    }
    return [(p, max(odds, _RETIRING_CONFIDENCE) if p.ids in meant else odds) for p, odds in judged]


def _clear_targets(judged: Judged, later: str, earlier: str) -> list[tuple[Note, Note, float]]:
    options: dict[str, list[tuple[Note, Note, float]]] = defaultdict(list)
    for pair, odds in sorted(judged, key=lambda item: -item[1]):
        old, new = sorted((pair.a.note, pair.b.note), key=lambda note: note.at)
        if (new.kind, old.kind) == (later, earlier) and old.at < new.at:
            options[new.id].append((new, old, odds))
    return [
        best
        for best, *others in options.values()
        if best[2] >= max([_PLAUSIBLE, *(_CLEARLY_BEST * odds for _, _, odds in others)])
    ]


def _states(judged: Judged, cuts: Thresholds) -> list[tuple[Pair, float, LinkState | None]]:
    seen: Counter[tuple[str, str]] = Counter()
    found = []
    for pair, odds in sorted(judged, key=lambda item: -item[1]):
        a, b = pair.a.note, pair.b.note
        state: LinkState | None = None
        limit = a.kind == "requirement" and KINDS[b.kind].can_be_limit and b.domain != a.domain
        # Those that state a limit have places of their own, so that no likelier note hides them.
        bounded = limit and (b.kind == "incident" or limits(b.content).quote() is not None)
        shown = (a.id, "stated limits" if bounded else "limits")
        seen[shown] += limit
        doubts = [(a.id, pair.family), (b.id, pair.family)]
        files = [(a.id, "files"), (b.id, a.kind)] if pair.family == "modules" else []
        cut = cuts.accept + (_FILE_MARGIN if files else 0)
        if odds >= cut and all(
            seen[key] < most for key, most in zip(files, _MOST_FILES, strict=False)
        ):
            state = "accepted"
            seen.update(files)
        elif limit and seen[shown] <= _LIMITS_SHOWN and odds >= _THIN[bounded]:
            state = "proposed"
        elif a.kind == b.kind == "decision":
            pass  # Any two decisions of a young project are each other's best: that is no doubt.
        elif odds >= cuts.propose and all(seen[key] < _MOST_DOUBTS[pair.family] for key in doubts):
            state = "proposed"
            seen.update(doubts)
        found.append((pair, odds, state))
    return found


def _put(
    space: UnitOfWork, pair: Pair, odds: float, state: LinkState | None, *, may_rise: bool
) -> None:
    a, b = pair.a.note, pair.b.note
    known = [
        k for k in space.between(a.id, b.id) if (k.type, k.origin) != ("conflicts_with", "local")
    ]
    if not all(map(by_similarity, known)):
        return
    old = known[0] if known else None
    rises = old is None or odds > old.confidence
    # An edit takes no link away.
    edited = old and any(note.version > 1 and note.changed >= old.since for note in (a, b))
    if (rises and not may_rise) or (edited and not rises):
        return
    if old and old.state == state and abs(old.confidence - odds) < _DRIFT:
        return
    if old:
        space.drop_link(old)
    if old and state:
        space.put_link(old.but(state=state, confidence=round(odds, 2)))
    elif state:
        ends = link_reasons.typed(a, b)
        shared = {t: w * pair.b.words[t] for t, w in pair.a.words.items() if t in pair.b.words}
        space.put_link(
            link_reasons.link(
                ends, link_reasons.quoting(ends[0], ends[1], shared), "local", odds, state
            )
        )
