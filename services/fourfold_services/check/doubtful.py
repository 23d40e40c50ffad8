"""Has the LLM judge decide the warnings whose score lies near the cut. No hook waits for this."""

from collections.abc import Sequence
from dataclasses import replace

from fourfold import StoreError
from fourfold.linking.judges.llm.doubts import Doubt
from fourfold.memory import MemoryAPI, context_of, judging
from fourfold.model.changes import Reason
from fourfold.text.secrets import mask
from fourfold_services.check.reasons import WARNING, Scored
from fourfold_services.runtime.secret_files import holds_only_secrets

#: Above this band the words and the history agree, and below it a reason is hardly about the
#: lines. It was chosen around `WARNING`, and not measured with a model.
_LEAST, _MOST = 0.1, 0.6
#: One call holds them all.
_MOST_ASKED = 12
_LINES_AROUND, _MOST_LINES, _LINE_CHARACTERS = 4, 30, 200


class SecondOpinion:
    """Use one for one check."""

    def __init__(self, memory: MemoryAPI) -> None:
        self._memory = memory
        self.notices: list[str] = []
        self._quotes: dict[tuple[str, int, str], str] = {}

    def __call__(self, scored: Sequence[Scored]) -> list[Scored]:
        near = [
            one
            for one in sorted(scored, key=lambda one: abs(one.score - WARNING))
            if _LEAST <= one.score < _MOST and not holds_only_secrets(one.reason.path)
        ]
        doubts = {_key(one.reason): _doubt(one) for one in near[:_MOST_ASKED]}
        if not doubts:
            return list(scored)
        try:
            decisions, fault = judging.decide(context_of(self._memory), list(doubts.values()))
        except StoreError as error:  # A store that cannot be written cannot keep a budget.
            decisions, fault = {}, str(error)
        if fault:
            self.notices.append(f"The LLM judge left the doubtful warnings as they were ({fault}).")
        decided = {key: decisions[doubt] for key, doubt in doubts.items() if doubt in decisions}
        self._quotes = {key: decision.quote for key, decision in decided.items()}
        return [
            replace(one, reason=one.reason.but(warning=decision.undoes))
            if (decision := decided.get(_key(one.reason)))
            else one
            for one in scored
        ]

    def quote_for(self, reason: Reason) -> str | None:
        """Return the words on which the judge decided a reason, if it did."""
        return self._quotes.get(_key(reason))


def _key(reason: Reason) -> tuple[str, int, str]:
    return reason.path, reason.line, reason.quote


def _doubt(one: Scored) -> Doubt:
    before, hunk = one.edit.file.before, one.edit.hunk
    start = hunk.old - 1
    end = start + len(hunk.removed)
    parts = [
        (" ", before[max(0, start - _LINES_AROUND) : start]),
        ("-", hunk.removed),
        ("+", hunk.added),
        (" ", before[end : end + _LINES_AROUND]),
    ]
    # Masked before it is cut or marked, since either could hide a secret's shape.
    lines = (
        mark + line[:_LINE_CHARACTERS]
        for mark, part in parts
        for line in mask("\n".join(part)).splitlines()[:_MOST_LINES]
    )
    reason = one.reason
    return Doubt(note=reason.note.id, path=reason.path, reason=reason.quote, diff="\n".join(lines))
