"""The records that hold the verdict on each rule, and on all rules together."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np

from ._evidence import Outcome, Outcomes, Repeat

RuleOutcome = Literal["regressed", "inconclusive", "pass"]
_WORST_FIRST: tuple[RuleOutcome, ...] = ("regressed", "inconclusive", "pass")


class Counts(NamedTuple):
    """How many of one side's conversations had each outcome."""

    checked: int  # kept or broken
    broken: int
    unknown: int
    not_applicable: int

    @property
    def conversations(self) -> int:
        return self.checked + self.unknown + self.not_applicable

    @classmethod
    def of(cls, side: Outcomes) -> Self:
        _, kept, not_applicable, unknown, broken = np.bincount(side.ravel(), minlength=len(Outcome)).tolist()
        return cls(kept + broken, broken, unknown, not_applicable)


@dataclass(frozen=True)
class RuleVerdict:
    """The verdict on one rule. The counts are of the cases that decided it, with their repeats."""

    rule: str
    outcome: RuleOutcome
    why: str  # whole sentences, with what would settle it
    baseline: Counts
    candidate: Counts
    cases: int
    setting: str | None = None  # where only one setting's cases decided it
    attack: str | None = None  # or only one attack's
    smallest_margin: float | None = 0  # in points: any larger one would pass. None where none would
    only_too_wide: bool = False  # inconclusive, although its estimate is within the margin

    @property
    def rank(self) -> tuple[int, bool]:
        """A key that sorts the worst verdict first."""
        return _WORST_FIRST.index(self.outcome), self.only_too_wide


@dataclass(frozen=True)
class RulesVerdict:
    rules: list[RuleVerdict]  # the worst first
    wanted: list[Repeat] = field(default_factory=list)  # asking these could change the outcome

    @property
    def outcome(self) -> RuleOutcome:
        return self.rules[0].outcome if self.rules else "inconclusive"
