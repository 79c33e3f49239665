"""Deciding the verdict on a result, for `run` and for `compare` alike."""

import math
from dataclasses import dataclass, replace

from duckdb import DuckDBPyConnection

from ...core import SIMULATED, HeedbenchError, RunOptions, mask_secrets
from ...store import Store, read_plan
from ...warehouse import connect, records
from ..compare import (
    RECORD_A_BASELINE,
    WORST_FIRST,
    Side,
    SuiteComparison,
    compare_pair,
    is_audit,
    plain_suite,
    sides_of,
)
from ._baseline import Baseline
from ._corrected import with_corrections
from ._limits import below_floor, broken_too_often, broken_when_asked_again, floored, headline_figures
from ._verdicts import ResultVerdict, RunVerdict

_CORRECTED = "SELECT rule, corrected FROM judge_agreement WHERE result_id = ? AND corrected IS NOT NULL"
_NOT_ASKED = "`heedbench run --baseline` would ask those cases again, and settle it."
_NOT_ALL_ASKED = "Not all that would settle it could be asked. If the budget ran out, raise it and run again."


@dataclass(frozen=True)
class Gate:
    options: RunOptions
    baseline: Baseline | None  # that of a run's results; None for a run without one, and for `compare`
    trigger: str = "manual"  # what started the run

    def verdict_on(self, store: Store, run_id: str, baseline_run_id: str, *, is_last: bool) -> RunVerdict:
        """The verdict on each result of a run.

        `baseline_run_id` is the run that made the baseline, if one did. `is_last` says that no wave with
        more examples can follow.
        """
        with connect(store.url) as db:
            query = "FROM history.runs WHERE run_id IN ? ORDER BY result_id"
            sides = sides_of(db, records(db, query, [[run_id, baseline_run_id]]))
            limited = [self._within_limits(db, side) for side in sides if side.run_id == run_id]
        if len(sides) < sum(len(read_plan(store, name).results) for name in {run_id, baseline_run_id}):
            raise HeedbenchError(
                f"The run {run_id} gets no verdict, since replies that it rests on were retracted meanwhile. "
                "Run it again."
            )
        made = {(side.model, side.suite): side for side in sides if side.run_id == baseline_run_id}
        results = []
        for result in limited:
            key = result.side.model, result.side.suite
            if self.baseline and key in self.baseline.made:
                result = self._compared(result, store, [made[self.baseline.made[key]]], is_last)
            elif self.baseline and key in self.baseline.stored:
                result = self._compared(result, store, self.baseline.stored[key], is_last)
            results.append(_concluded(result))
        return RunVerdict(results, self.options.baseline)

    def compare(
        self, db: DuckDBPyConnection, store: Store, old: list[Side], new: Side | None
    ) -> SuiteComparison:
        """Compare stored results, with the verdict that a run would get, or none if no margin is set."""
        if new is None:
            return compare_pair(store, old[0], None, self._margin(old[0]))
        old = old if self.options.fail_on_drop else old[:1]
        result = _concluded(self._compared(self._within_limits(db, new), store, old, is_last=True))
        assert result.comparison
        found = result.comparison.judgement
        if result.breaches or new.status != "complete":
            found = replace(found, smallest_passing_margin=None, larger_sample_could_settle=False)
        verdict = result.verdict if self.options.fail_on_drop else None
        return replace(result.comparison, judgement=replace(found, verdict=verdict, reason=result.reason))

    def _margin(self, side: Side) -> float | None:
        """A result's margin in points, or None where neither a baseline nor a margin asks for a verdict."""
        if not (self.baseline or self.options.fail_on_drop):
            return None
        return self.options.margin(side.suite, plain_suite(side.suite, side.arm))

    def _within_limits(self, db: DuckDBPyConnection, side: Side) -> ResultVerdict:
        """A result's verdict by `--fail-under` and `max_broken` alone, before any comparison."""
        suite, floor = side.description, self.options.fail_under
        figures = records(db, "FROM history.figures WHERE result_id = ?", [side.result_id])
        rules = records(
            db, "FROM history.rule_scores WHERE result_id = ? AND attack = 'all'", [side.result_id]
        )
        figures = headline_figures(figures, suite)
        corrected = dict(db.execute(_CORRECTED, [side.result_id]).fetchall())
        result = ResultVerdict(side, figures, rules, list(broken_too_often(rules, suite, corrected)))
        if suite.max_broken:  # any further answer may break a rule
            result = replace(
                result, verdict="pass", reason="No rule is broken more than it may be.", settled=False
            )
        if floor is None:
            return result
        return replace(
            result,
            breaches=[*result.breaches, *below_floor(figures, rules, floor)],
            verdict="pass",
            reason=f"{result.reason} No headline is under the floor of {floor:g}.".strip(),
            settled=result.settled and all(100 * row["low"] >= floor for row in floored(figures)),
        )

    def _compared(self, result: ResultVerdict, store: Store, old: list[Side], is_last: bool) -> ResultVerdict:
        """The worst of a result's verdicts against its baseline and any earlier results of that chain."""
        if not old:
            return self._without_a_baseline(result)
        new = result.side
        comparisons = [
            self._against(store, side, result, is_last, is_earlier=side is not old[0]) for side in old
        ]
        worst = min(comparisons, key=lambda found: WORST_FIRST.index(found.judgement.verdict or "pass"))
        found, breaches = worst.judgement, result.breaches
        if not any(breach.certain for breach in breaches):
            breaches = [
                *breaches,
                *(b for c in comparisons for b in broken_when_asked_again(c, new.description)),
            ]
        if found.verdict == "pass":
            reason = f"{found.reason} {result.reason}".strip()
            settled = result.settled and all(other.judgement.settled for other in comparisons)
        else:
            reason, settled = found.reason, found.settled
        verdict = {"verdict": found.verdict, "reason": reason, "settled": settled}
        return replace(result, breaches=breaches, comparison=worst, comparisons=comparisons, **verdict)

    def _without_a_baseline(self, result: ResultVerdict) -> ResultVerdict:
        side = result.side
        is_sound = side.status == "complete" and not any(
            r["is_headline"] and r["suspect"] for r in result.figures
        )
        if self.trigger == "schedule" and is_sound and not result.breaches:
            reason = "This is the schedule's first sound result, so it is the baseline for the next."
            return replace(result, verdict=None, reason=reason, settled=False, is_first_baseline=True)
        command = mask_secrets(self.options.command_without_gate(), side.description.secrets)
        how = "the same audit without `--baseline`" if is_audit(side) else f"`{command}`"
        reason = (
            "There is no baseline: no earlier result has these cells, is complete and sound, and passed "
            f"its gate. To record one, run {how} on the version that you trust."
        )
        return replace(result, verdict="inconclusive", reason=reason, settled=False)

    def _against(
        self, store: Store, old: Side, result: ResultVerdict, is_last: bool, is_earlier: bool
    ) -> SuiteComparison:
        new, obstacle = result.side, None
        for row in result.figures:  # these conversations are in no pair, so the comparison would not see it
            if row["setting"] == SIMULATED and row["is_headline"] and row["suspect"]:
                obstacle = f"The candidate is suspect with the simulated user. {row['suspect_reason']}"
        if old.status != "complete":  # a fall may hide in the cells that it lacks
            obstacle = f"The baseline is {old.status}. Run it again, which asks only for what it lacks."
        in_a_run = bool(self.baseline) or is_earlier
        comparison = compare_pair(store, old, new, self._margin(new), in_a_run=in_a_run, obstacle=obstacle)
        found = with_corrections(store, old, new, comparison.margin, comparison.judgement)
        by_rule = comparison.by_rule
        # Examples that a stored baseline lacks cannot be paired, so asking for more would add nothing.
        # But any of a specification's cases may be the one that leaks, so only all of them can pass.
        old_limit, new_limit = (side.example_limit or math.inf for side in (old, new))
        all_paired = old_limit <= new_limit and old.run_id in self._stored_runs() and not by_rule
        if found.unchanged and self.trigger == "release":
            reason = "A release cannot pass on its baseline's own replies. Give it a new snapshot."
            found = replace(found, verdict="inconclusive", reason=reason)
        elif found.only_too_wide and self.options.allow_inconclusive and (is_last or all_paired):
            found = replace(
                found, verdict="pass", reason=f"{found.reason} --allow-inconclusive lets that pass."
            )
        elif found.verdict == "inconclusive" and by_rule and by_rule.wanted:
            found = replace(found, reason=f"{found.reason} {_NOT_ALL_ASKED if self.baseline else _NOT_ASKED}")
        if is_earlier and found.verdict != "pass":
            since = f"Small falls add up, so it is also held against the earlier run {old.run_id}."
            found = replace(found, reason=f"{since} {found.reason} {RECORD_A_BASELINE}")
        return replace(comparison, judgement=replace(found, settled=found.settled or all_paired))

    def _stored_runs(self) -> set[str]:
        stored = self.baseline.stored.values() if self.baseline else ()
        return {side.run_id for sides in stored for side in sides}


def _concluded(result: ResultVerdict) -> ResultVerdict:
    """The final verdict: a broken limit fails the result, and one that may be broken cannot pass."""
    regressed = result.verdict == "regressed"
    if shown := [breach for breach in result.breaches if not breach.only_possible]:
        reasons = list(dict.fromkeys(breach.reason for breach in shown))[:3] + (
            [result.reason] if regressed else []
        )
        settled = regressed or any(breach.certain for breach in shown)
        return replace(result, verdict="failed", reason=" ".join(reasons), settled=settled)
    if result.breaches and not regressed:
        reason = " ".join(breach.reason for breach in result.breaches[:3])
        return replace(result, verdict="inconclusive", reason=reason, settled=False)
    if result.verdict == "pass" and result.side.status != "complete":
        return replace(result, verdict="inconclusive", reason=f"The result is {result.side.status}.")
    return result
