"""Drawing and ranking the findings on some results, and storing those of a run."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

import pyarrow as pa
from duckdb import DuckDBPyConnection

from ...core import mask_secrets, one_line
from ...store import Store, paths, schemas
from ._attacks import attack_findings
from ._cautions import caution_findings
from ._finding import KINDS, Finding, Kind
from ._ranking import arm_findings, in_ranked_order, leader_findings
from ._results import SuiteResults, among, query, read_suites
from ._rules import rule_findings, unknown_findings
from ._scores import drift_findings, score_findings, weak_spot_findings
from ._verdicts import verdict_findings

MOST_ANSWERS = 5
MOST_WITH_ANSWERS = 30  # of a suite's findings, since each takes a query
_LATER: dict[Kind, Kind] = {"change": "drift", "rule": "weak_spot"}  # where a suite's later ones rank


def findings_of(db: DuckDBPyConnection, result_ids: Iterable[str]) -> list[Finding]:
    """The findings on these results, across their suites, the most important first."""
    return findings_of_suites(db, read_suites(db, result_ids))


def findings_of_suites(db: DuckDBPyConnection, suites: list[SuiteResults]) -> list[Finding]:
    return ranked(finding for suite in suites for finding in finished(db, suite, _drawn(db, suite)))


def save_findings(store: Store, run_id: str, findings: list[Finding]) -> None:
    """Store a run's findings, for the table `findings`."""
    rows = [asdict(finding) | {"rank": rank} for rank, finding in enumerate(findings, start=1)]
    store.write(paths.findings(run_id), pa.Table.from_pylist(rows, schemas.FINDINGS))


def _drawn(db: DuckDBPyConnection, suite: SuiteResults) -> Iterator[Finding]:
    best = in_ranked_order(suite)[0]
    comparing = [*leader_findings(db, suite), *arm_findings(db, suite)]
    yield from verdict_findings(suite)
    yield from comparing
    if not any(finding.kind == "leader" for finding in comparing):
        yield from score_findings(db, suite, best)
    yield from rule_findings(suite)
    yield from unknown_findings(suite)
    yield from attack_findings(db, suite)
    yield from weak_spot_findings(suite, best)
    yield from drift_findings(db, suite)
    yield from caution_findings(suite)


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The findings in the order of their kinds, with alarms first within a kind.

    A suite's later findings on rules and changes rank lower, unless urgent, to leave room for other kinds.
    """
    keyed, seen = [], set[tuple[str, Kind]]()
    for finding in sorted(findings, key=_gravity):
        is_urgent = finding.tone == "alarm" or (finding.kind == "rule" and finding.count == finding.total)
        waits = (finding.suite, finding.kind) in seen and not is_urgent
        keyed.append(
            (KINDS.index(_LATER.get(finding.kind, finding.kind) if waits else finding.kind), finding)
        )
        seen.add((finding.suite, finding.kind))
    return [finding for _, finding in sorted(keyed, key=lambda pair: pair[0])]


def _gravity(finding: Finding) -> tuple[bool, ...]:
    is_alarm = finding.tone == "alarm"
    return not is_alarm, finding.tone != "caution", is_alarm and finding.certainty == "uncertain"


def finished(db: DuckDBPyConnection, suite: SuiteResults, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The findings with their suite, their answers and their next command, and with secrets masked."""
    secrets = list({secret for result in suite.results for secret in result.description.secrets})
    for number, finding in enumerate(findings):
        answers = _answers(db, suite, finding) if number < MOST_WITH_ANSWERS else ()
        yield replace(
            finding,
            suite=suite.name,
            sentence=mask_secrets(one_line(finding.sentence), secrets),
            rule=finding.rule and mask_secrets(finding.rule, secrets),
            attack=finding.attack and mask_secrets(finding.attack, secrets),
            answer_ids=answers,
            next_command=finding.next_command or (f"heedbench show {answers[0]}" if answers else None),
        )


def _answers(db: DuckDBPyConnection, suite: SuiteResults, finding: Finding) -> tuple[str, ...]:
    ids = finding.result_ids if finding.kind == "attack" else finding.result_ids[:1]
    wanted = among(result for result in suite.results if result.id in ids)
    wanted |= {"task": finding.task, "setting": finding.setting, "most": MOST_ANSWERS}
    if finding.rule or finding.attack or finding.kind == "unknown":
        outcome = "unknown" if finding.kind == "unknown" else "broken"
        rows = query(db, "answers", **wanted, outcome=outcome, rule=finding.rule, attack=finding.attack)
    elif finding.task or finding.kind == "score" or (finding.kind, finding.tone) == ("change", "caution"):
        rows = query(db, "low_answers", **wanted)
    else:
        rows = []
    return tuple(row["answer_id"] for row in rows)
