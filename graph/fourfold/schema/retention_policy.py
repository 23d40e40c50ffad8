"""The settings of forgetting: the `[forgetting]` table of `fourfold.toml`."""

from dataclasses import dataclass, replace

from pydantic import BaseModel, ConfigDict, Field, field_validator

from fourfold.model.kinds import KINDS
from fourfold.model.vocabulary import ASIDE_KINDS, DomainName

WEAKEST, STRONGEST = 1, 2


@dataclass(frozen=True, slots=True)
class DecayCurve:
    """How the notes of one domain and kind fade."""

    working: bool
    sources: tuple[str, ...] = ("capture",)
    beta: float = 0.6
    half_life_days: float = 3
    strength: float = WEAKEST


class RetentionRule(BaseModel):
    """Settings for how notes fade. A setting that is None is taken from the more general rule."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    working: bool | None = None
    sources: tuple[str, ...] | None = None
    beta: float | None = Field(default=None, ge=0, le=5)
    half_life_days: float | None = Field(default=None, gt=0)
    strength: float | None = Field(default=None, ge=WEAKEST, le=STRONGEST)


class RetentionRules(RetentionRule):
    kinds: dict[str, RetentionRule] = Field(default_factory=dict)

    @field_validator("kinds")
    @classmethod
    def _check_kinds(cls, kinds: dict[str, RetentionRule]) -> dict[str, RetentionRule]:
        known = KINDS.keys() - {*ASIDE_KINDS}
        if unknown := kinds.keys() - known:
            raise ValueError(f"{min(unknown)!r:.60} is not one of {', '.join(sorted(known))}")
        return kinds


class Forgetting(RetentionRules):
    share: float = Field(default=0.3, ge=0, lt=1)
    """The largest share of a search's results that is reserved for notes that are about to fade."""
    domains: dict[DomainName, RetentionRules] = Field(default_factory=dict)

    def curve(self, domain: DomainName, kind: str) -> DecayCurve:
        """Return the curve for a domain and kind.

        The most specific rule wins: the kind within the domain, then the domain, then the kind.
        """
        curve, own = DecayCurve(working=KINDS[kind].fades), self.domains.get(domain)
        for rule in filter(None, (self, self.kinds.get(kind), own, own and own.kinds.get(kind))):
            given = {name: getattr(rule, name) for name in RetentionRule.model_fields}
            if stated := {name: value for name, value in given.items() if value is not None}:
                curve = replace(curve, **stated)
        return replace(curve, working=False) if kind in ASIDE_KINDS else curve
