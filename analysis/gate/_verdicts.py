"""The verdict on a run: on each of its results, and the worst of those."""

from dataclasses import dataclass, field, replace

import pyarrow as pa

from ...core import Json
from ...store import Store, paths, schemas
from ..compare import WORST_FIRST, Side, SuiteComparison, Verdict
from ._limits import Breach


@dataclass(frozen=True)
class ResultVerdict:
    side: Side
    figures: list[Json]  # those that a gate looks at
    rules: list[Json]  # its rows of `rule_scores`, for all attacks together
    breaches: list[Breach]
    comparison: SuiteComparison | None = None  # the one that decided
    verdict: Verdict | None = None  # None where no baseline or limit applies to it
    reason: str = ""
    settled: bool = True  # a larger sample would not change the verdict
    comparisons: list[SuiteComparison] = field(
        default_factory=list
    )  # with its baseline, then with earlier ones
    is_first_baseline: bool = False  # a schedule's first sound result, which had nothing to be held against

    @property
    def is_in_doubt(self) -> bool:
        short = [found.by_rule for found in self.comparisons if found.judgement.verdict != "pass"]
        wanted = any(found.by_rule and found.by_rule.wanted for found in self.comparisons)
        could_pass = not self.breaches and self.side.status == "complete"
        return could_pass and wanted and all(by_rule and by_rule.wanted for by_rule in short)


@dataclass(frozen=True)
class RunVerdict:
    results: list[ResultVerdict]
    baseline: str | None

    @property
    def verdict(self) -> str | None:
        return next((name for name in WORST_FIRST if any(r.verdict == name for r in self.results)), None)

    @property
    def reason(self) -> str | None:
        told = [result for result in self.results if result.verdict or result.is_first_baseline]
        several = len({result.side.model for result in told}) > 1
        reasons = [
            (f"{result.side.model} on " if several else "") + f"{result.side.suite}: {result.reason}"
            for result in told
            if result.verdict in (self.verdict, None)
        ]
        return " ".join(reasons) or None

    @property
    def settled(self) -> bool:
        """Whether a larger sample would leave the verdict as it is. One clear failure is enough."""
        failed = any(result.settled and result.verdict in ("failed", "regressed") for result in self.results)
        return failed or all(result.settled for result in self.results)

    def stopped_early(self) -> "RunVerdict":
        """The verdict of a run that ends before its last wave, where a pass that is not settled is none."""
        reason = "The run stopped early, before this result was settled. Run it without --stop-early."
        results = [
            replace(result, verdict="inconclusive", reason=reason)
            if result.verdict == "pass" and not result.settled
            else result
            for result in self.results
        ]
        return replace(self, results=results)

    @property
    def in_doubt(self) -> list[list[SuiteComparison]]:
        """The comparisons of each result whose verdict could change if some cases were asked again."""
        return [result.comparisons for result in self.results if result.is_in_doubt]

    def save(self, store: Store, run_id: str) -> None:
        rows = [
            {"result_id": r.side.result_id, "verdict": r.verdict, "reason": r.reason}
            | {
                "passed": r.verdict in (None, "pass"),
                "baseline": r.comparison and r.comparison.baseline.result_id,
            }
            for r in self.results
        ]
        store.write(paths.gate(run_id), pa.Table.from_pylist(rows, schemas.GATES))
