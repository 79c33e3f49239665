"""The findings of `heedbench compare`."""

from collections.abc import Iterator
from dataclasses import replace

from duckdb import DuckDBPyConnection

from ...core import PLAYED_SETTINGS
from ..compare import Comparison, SuiteComparison, worse_rules
from ._cautions import caution_findings
from ._draw import finished, ranked
from ._finding import Finding
from ._pairs import Difference, Pair, RuleFall, pair_of
from ._ranking import change_findings
from ._results import Result, SuiteResults, ids_of, read_suites
from ._rules import rule_findings, unknown_findings
from ._verdicts import verdict_finding
from ._wording import named


def comparison_findings(db: DuckDBPyConnection, comparison: Comparison) -> list[Finding]:
    """Each suite's verdict and change, and what else a reader must know of the candidate."""
    findings = []
    for compared in comparison.suites:
        suite = _both_sides(db, comparison, compared)
        findings += finished(db, suite, _drawn(db, suite, compared))
    return ranked(findings)


def _both_sides(db: DuckDBPyConnection, comparison: Comparison, compared: SuiteComparison) -> SuiteResults:
    """The baseline and then any candidate, named as the user named them, with this comparison's verdict."""
    ids = [side.result_id for side in (compared.baseline, compared.candidate) if side]
    stored = {result.id: result for suite in read_suites(db, ids) for result in suite.results}
    results = [
        replace(stored[id_], run=stored[id_].run | {"verdict": compared.judgement.verdict}) for id_ in ids
    ]
    if comparison.baseline != comparison.candidate:
        names = comparison.baseline, comparison.candidate
        results = [replace(result, name=name) for result, name in zip(results, names, strict=False)]
    return SuiteResults(compared.suite, results, is_one_of_many=len(comparison.suites) > 1)


def _drawn(db: DuckDBPyConnection, suite: SuiteResults, compared: SuiteComparison) -> Iterator[Finding]:
    judgement, old, new = compared.judgement, suite.results[0], suite.results[-1]
    where = f"On {named(suite.name)}: " if suite.is_one_of_many else ""
    if compared.candidate is None:
        verdict = f"Verdict: {judgement.verdict}. " if judgement.verdict else ""
        kind = "not_passed" if verdict else "incomplete"
        yield Finding(kind, f"{verdict}{where}{judgement.reason}", (old.id,), "alarm")
        return
    if judgement.verdict:
        yield verdict_finding(suite, [new], judgement.verdict, judgement.reason)
    elif judgement.smallest_passing_margin is None:
        yield Finding("caution", f"{where}No margin would pass. {judgement.reason}", (new.id,), "caution")
    if compared.changes:
        changes = change_findings(suite, _pair(db, suite, compared, new, old))
        # A rule can fail the gate under one attack, although no figure as a whole clearly moved.
        yield from (finding for finding in changes if finding.kind == "change" or not new.has_failed)
    candidate = replace(suite, results=[new])
    yield from (finding for finding in rule_findings(candidate) if finding.tone == "alarm")
    yield from unknown_findings(candidate)
    # The comparison's notes have both sides' departures from the protocol.
    yield from caution_findings(replace(suite, results=[replace(new, run=new.run | {"deviations": ""})]))
    yield from (Finding("caution", where + note, ids_of([new, old]), "caution") for note in compared.notes)


def _pair(
    db: DuckDBPyConnection, suite: SuiteResults, compared: SuiteComparison, new: Result, old: Result
) -> Pair:
    """The two sides as a `Pair`, with the comparison's own differences, over the examples that both have."""
    order = [(column.figure, column.setting) for column in suite.columns]
    headlines = [change for change in compared.headlines if (change.figure, change.setting) in order]
    differences = [
        Difference(suite.column(c.figure, c.setting), c.difference, c.difference_low, c.difference_high)
        for c in sorted(headlines, key=lambda change: order.index((change.figure, change.setting)))
    ]
    if not new.is_audit:
        pair = pair_of(db, suite, new, old)
        played = [d for d in pair.differences if d.column.setting in PLAYED_SETTINGS and d.high < 0]
        return replace(pair, differences=differences + played)
    falls = []
    for change in (change for change in worse_rules(compared) if change.task in old.tallies):
        before = old.tallies[change.task]
        counts = (
            change.checked - change.candidate_broken,
            change.checked,
            before.checked - before.broken,
            before.checked,
        )
        falls.append(RuleFall(change.task, change.setting, *counts))
    return Pair(new, old, differences, falls)
