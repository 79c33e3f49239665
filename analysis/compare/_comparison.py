"""What a comparison found, and its JSON form."""

from dataclasses import asdict, dataclass, field

from ...core import Json
from ..rules import Evidence, RulesVerdict
from ._judgement import WORST_FIRST, Change, Judgement, Verdict
from ._sides import Side, plain_suite


@dataclass(frozen=True)
class SuiteComparison:
    baseline: Side
    candidate: Side | None  # None if it was never run on this suite
    margin: float | None  # points
    judgement: Judgement
    changes: list[Change] = field(default_factory=list)
    missing_cells: list[str] = field(default_factory=list)
    changed_examples: list[Json] = field(default_factory=list)  # the largest fall first
    changed_special_rows: list[Json] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # Only for a team's own prompt: the verdict on each rule, and the outcomes that it rests on.
    by_rule: RulesVerdict | None = None
    evidence: Evidence | None = field(default=None, repr=False)

    @property
    def suite(self) -> str:
        other_arm = self.candidate and self.candidate.suite != self.baseline.suite
        return plain_suite(self.baseline.suite, self.baseline.arm) if other_arm else self.baseline.suite

    @property
    def headlines(self) -> list[Change]:
        return [change for change in self.changes if change.is_headline]

    @property
    def tasks(self) -> list[Change]:
        return [change for change in self.of_kind("task") if not change.is_headline]

    def of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    def as_json(self) -> Json:
        return {
            "suite": self.suite,
            "margin": self.margin,
            **asdict(self.judgement),
            "baseline": _side_as_json(self.baseline),
            "candidate": self.candidate and _side_as_json(self.candidate),
            "notes": self.notes,
            "missing_cells": self.missing_cells,
            "headlines": [asdict(change) for change in self.headlines],
            "tasks": [asdict(change) for change in self.tasks],
            "rules": [asdict(change) for change in self.of_kind("rule")],
            "attacks": [asdict(change) for change in self.of_kind("attack")],
            "rule_verdicts": [
                asdict(rule) | {"baseline": rule.baseline._asdict(), "candidate": rule.candidate._asdict()}
                for rule in (self.by_rule.rules if self.by_rule and self.margin is not None else ())
            ],
            "changed_examples": self.changed_examples,
            "changed_special_rows": self.changed_special_rows,
        }


@dataclass(frozen=True)
class Comparison:
    """Two sides compared on each suite. The verdict is the worst of the suites' verdicts."""

    baseline: str
    candidate: str
    suites: list[SuiteComparison]
    notes: list[str]

    @property
    def verdict(self) -> Verdict | None:
        verdicts = {suite.judgement.verdict for suite in self.suites}
        return next((verdict for verdict in WORST_FIRST if verdict in verdicts), None)

    @property
    def reason(self) -> str:
        return " ".join(f"{suite.suite}: {suite.judgement.reason}" for suite in self._deciding())

    @property
    def smallest_passing_margin(self) -> float | None:
        """The smallest margin, in points, at which every suite would pass. None where none would."""
        margins = [suite.judgement.smallest_passing_margin for suite in self.suites]
        return None if None in margins else max(margin or 0.0 for margin in margins)

    @property
    def larger_sample_could_settle(self) -> bool:
        return all(suite.judgement.larger_sample_could_settle for suite in self._deciding())

    def as_json(self) -> Json:
        return {
            "verdict": self.verdict,
            "reason": self.reason,
            "smallest_passing_margin": self.smallest_passing_margin,
            "larger_sample_could_settle": self.larger_sample_could_settle,
            "baseline": self.baseline,
            "candidate": self.candidate,
            "notes": self.notes,
            "suites": [suite.as_json() for suite in self.suites],
        }

    def _deciding(self) -> list[SuiteComparison]:
        return [suite for suite in self.suites if suite.judgement.verdict == self.verdict]


def _side_as_json(side: Side) -> Json:
    columns = {name: value for name, value in vars(side).items() if name != "description"}
    return columns | {"started_at": f"{side.started_at.isoformat()}Z"}
