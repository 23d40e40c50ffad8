"""Records what the chat model has cost and how it has failed, in the store for every process."""

from collections import Counter
from collections.abc import Callable, Mapping
from datetime import timedelta

from fourfold.inference.llm.faults import Fault
from fourfold.inference.llm.interface import TokenCount
from fourfold.inference.llm.options import LLM
from fourfold.model.replies import Usage
from fourfold.model.times import Clock
from fourfold.stores.interface import Store
from fourfold.stores.records import Change
from fourfold.stores.retrying import retry_on_conflict

_REASONING = "llm reasons "
_KEY = "llm usage"
#: One bad reply can be chance. After this many in a row, the judge pauses.
_BAD_REPLIES = 3
#: The pause doubles with each fault in a row, up to four calls an hour in a long outage.
_FIRST_PAUSE, _LONGEST_PAUSE = 5.0, 900.0


class Ledger:
    def __init__(self, store: Store, project: str, clock: Clock) -> None:
        self._store, self._project, self._clock = store, project, clock

    def read(self) -> Usage:
        return _parse_usage(self._stored())

    def pause_left(self) -> float:
        """Return the seconds for which the judge is still backing off."""
        until = self.read().paused_until
        return max(0.0, (until - self._clock()).total_seconds()) if until else 0.0

    def reserve(self, most: TokenCount, cost: float | None, options: LLM) -> None:
        """Charge a call's highest possible cost before it is made, or raise a `Fault` if over
        budget.

        Two processes then cannot both spend the last of a budget, and a crash hides no spending.
        """

        def charge(usage: Usage) -> Usage:
            after = _add_charge(usage, most, cost or 0).but(
                calls=usage.calls + 1, model=options.model
            )
            if options.budget is not None and cost is None:
                raise Fault(
                    "setup",
                    f"there is no price for {options.model}, so a budget in dollars cannot be "
                    "kept; set one in tokens instead",
                )
            if options.budget is not None and after.cost > options.budget:
                raise _over_budget(f"${usage.cost:.4f} of ${options.budget:g}")
            if options.token_budget is not None and after.tokens > options.token_budget:
                raise _over_budget(f"{usage.tokens:,} of {options.token_budget:,} tokens")
            return after.but(unpriced_calls=usage.unpriced_calls + (cost is None))

        self._update(charge)

    def correct(self, tokens: TokenCount, cost: float) -> None:
        """Add the difference between what a call took and what was reserved for it."""
        self._update(lambda usage: _add_charge(usage, tokens, cost))

    def succeeded(self, dropped: Mapping[str, int], answers: Mapping[str, str]) -> None:
        """End any pause, count what was dropped from a reply, and store its answers."""

        def edit(usage: Usage) -> Usage:
            counts = dict(Counter(usage.dropped) + Counter(dropped))
            return usage.but(dropped=counts, faults_in_a_row=0, paused_until=None)

        self._update(edit, answers)

    def failed(self, fault: Fault) -> bool:
        """Record a fault, and return whether to stop calling for a while."""

        def edit(usage: Usage) -> Usage:
            usage = usage.but(last_fault=str(fault), faults_in_a_row=usage.faults_in_a_row + 1)
            if fault.kind not in ("budget", "setup"):
                usage = usage.but(faults=dict(Counter(usage.faults) + Counter([fault.kind])))
            if not fault.halts and usage.faults_in_a_row < _BAD_REPLIES:
                return usage.but(paused_until=None)
            doubled = _FIRST_PAUSE * 2 ** min(usage.faults_in_a_row - 1, 20)
            pause = min(_LONGEST_PAUSE, max(doubled, fault.retry_after or 0))
            return usage.but(paused_until=self._clock() + timedelta(seconds=pause))

        return self._update(edit).paused_until is not None

    def mark_no_schema(self, model: str, fault: Fault) -> None:
        """Remember that this model cannot be held to a JSON schema."""

        def edit(usage: Usage) -> Usage:
            faults = dict(Counter(usage.faults) + Counter([fault.kind]))
            models = tuple(sorted({*usage.unstructured, model}))
            return usage.but(unstructured=models, faults=faults, last_fault=str(fault))

        self._update(edit)

    def reasons(self, model: str) -> bool:
        """Whether this model has been seen to spend its output on reasoning."""
        return _REASONING + model in self._store.state(self._project, _REASONING)

    def allow_for_reasoning(self, model: str) -> None:
        self._store.commit(self._project, Change(state={_REASONING + model: "yes"}))

    def clear_no_schema(self) -> None:
        self._update(lambda usage: usage.but(unstructured=()))

    def _stored(self) -> str | None:
        return self._store.state(self._project, _KEY).get(_KEY)

    def _update(
        self, edit: Callable[[Usage], Usage], also: Mapping[str, str] | None = None
    ) -> Usage:
        def attempt() -> Usage:
            stored = self._stored()
            usage = edit(_parse_usage(stored))
            change = Change(
                expected_state={_KEY: stored}, state={**(also or {}), _KEY: usage.model_dump_json()}
            )
            self._store.commit(self._project, change)
            return usage

        return retry_on_conflict(attempt)


def _parse_usage(stored: str | None) -> Usage:
    return Usage.model_validate_json(stored) if stored else Usage()


def _add_charge(usage: Usage, tokens: TokenCount, cost: float) -> Usage:
    return usage.but(
        input_tokens=usage.input_tokens + tokens.input,
        output_tokens=usage.output_tokens + tokens.output,
        cost=max(0.0, round(usage.cost + cost, 10)),
    )


def _over_budget(how_much: str) -> Fault:
    return Fault(
        "budget", f"{how_much} spent, and the next call could exceed it; raise it to go on"
    )
