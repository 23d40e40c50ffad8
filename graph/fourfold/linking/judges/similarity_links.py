"""Turns the probability of each pair into a link that is accepted, proposed or withdrawn."""

from collections import Counter

from fourfold.graph.unit_of_work import UnitOfWork
from fourfold.linking.file_pairs import are_never_proposed
from fourfold.linking.graph_features import GraphFeatures
from fourfold.linking.judges.thresholds import Thresholds
from fourfold.linking.neighbourhood import Neighbourhood
from fourfold.linking.pair_features import Pair
from fourfold.model.kinds import KINDS
from fourfold.model.records import Link
from fourfold.model.vocabulary import LinkState
from fourfold.rules.findings.limits import stated_limits
from fourfold.schema import link_building
from fourfold.schema.link_types import LINKS

ScoredPairs = list[tuple[Pair, float]]

#: A requirement's likeliest limits are proposed even on thin evidence, so that the agent sees them.
_LIMITS_SHOWN = 2
#: The least probability of such a proposal, by whether the note states a limit outright.
_MIN_LIMIT_PROBABILITY = {True: 0.025, False: 0.1}
#: The most proposed links of one note, since somebody must review each. Files come in folders, so
#: more links to them are allowed.
_MOST_PROPOSED = {"notes": 4, "modules": 100}
#: Similarity alone gives a note this many accepted links to files, and a file this many to one
#: kind.
_MOST_FILES = (5, 2)
#: Outside the tuning sets, a link to a file is right less often than its probability says.
_FILE_MARGIN = 0.08
#: A smaller change of confidence is not worth a write.
_DRIFT = 0.05


def is_similarity_link(link: Link) -> bool:
    """Return whether a link rests on similarity alone."""
    return link.origin == "local" and not LINKS[link.type].by_rule_only


def decide(
    work: UnitOfWork,
    neighbourhood: Neighbourhood,
    judged: ScoredPairs,
    thresholds: Thresholds,
    around: GraphFeatures,
) -> None:
    """Add, change or remove the similarity link of each judged pair."""
    private = any(note.private for note in work.view.notes(neighbourhood.batch).values())
    work.view.read_links_ahead({p.a.note.id for p, _ in judged if p.linked and p.decisive})
    for pair, probability, state in _choose_states(judged, thresholds):
        new = not neighbourhood.batch.isdisjoint(pair.ids)
        if private and not new:
            continue
        if new or neighbourhood.is_everything:
            _put_link(work, pair, probability, state, around, may_rise=pair.decisive)
        elif state != "accepted" and pair.linked and pair.decisive:
            _put_link(work, pair, probability, state, around, may_rise=False)


def _choose_states(
    judged: ScoredPairs, thresholds: Thresholds
) -> list[tuple[Pair, float, LinkState | None]]:
    """Choose each pair's link state, likeliest pair first, within the quotas of each note."""
    seen: Counter[tuple[str, str]] = Counter()
    found = []
    for pair, probability in sorted(judged, key=lambda item: -item[1]):
        a, b = pair.a.note, pair.b.note
        state: LinkState | None = None
        limit = a.kind == "requirement" and KINDS[b.kind].can_be_limit and b.domain != a.domain
        # Notes that state a limit have their own quota, so that likelier notes do not hide them.
        states_limit = limit and (b.kind == "incident" or bool(stated_limits(b.content).sentences))
        shown = (a.id, "stated limits" if states_limit else "limits")
        seen[shown] += limit
        quotas = [(a.id, pair.family), (b.id, pair.family)]
        files = [(a.id, "files"), (b.id, a.kind)] if pair.family == "modules" else []
        threshold = thresholds.accept + (_FILE_MARGIN if files else 0)
        if probability >= threshold and all(
            seen[key] < most for key, most in zip(files, _MOST_FILES, strict=False)
        ):
            state = "accepted"
            seen.update(files)
        elif (
            limit
            and seen[shown] <= _LIMITS_SHOWN
            and probability >= _MIN_LIMIT_PROBABILITY[states_limit]
        ):
            state = "proposed"
        elif a.kind == b.kind == "decision":
            # In a young project any two decisions are each other's best match, which is no
            # evidence.
            pass
        elif are_never_proposed(a, b, pair.signals):
            pass
        elif probability >= thresholds.propose and all(
            seen[key] < _MOST_PROPOSED[pair.family] for key in quotas
        ):
            state = "proposed"
            seen.update(quotas)
        found.append((pair, probability, state))
    return found


def _put_link(
    work: UnitOfWork,
    pair: Pair,
    probability: float,
    state: LinkState | None,
    around: GraphFeatures,
    *,
    may_rise: bool,
) -> None:
    a, b = pair.a.note, pair.b.note
    known = [
        k for k in work.between(a.id, b.id) if (k.type, k.origin) != ("conflicts_with", "local")
    ]
    if not all(map(is_similarity_link, known)):
        return
    old = known[0] if known else None
    rises = old is None or probability > old.confidence
    # Editing a note never removes or weakens one of its links.
    edited = old and any(note.version > 1 and note.changed >= old.since for note in (a, b))
    if (rises and not may_rise) or (edited and not rises):
        return
    if old and old.state == state and abs(old.confidence - probability) < _DRIFT:
        return
    if old:
        work.drop_link(old)
    if old and state:
        work.put_link(old.but(state=state, confidence=round(probability, 2)))
    elif state:
        ends = link_building.default_link_ends(a, b)
        shared = pair.a.shared_words(pair.b)
        work.put_link(
            link_building.make_link(
                ends,
                link_building.similarity_reason(
                    ends[0], ends[1], shared, around.shared_neighbour(pair)
                ),
                "local",
                probability,
                state,
            )
        )
