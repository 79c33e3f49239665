"""The findings that a page shows, and where each leads."""

from typing import NamedTuple

from ...analysis import findings
from ...analysis.findings import Finding
from ...core import MASK, OVERALL
from ._page import Visit, address
from ._results import Result


class Conclusions(NamedTuple):
    findings: list[Finding]  # the most important first
    order: list[str]  # the results' ids, with each suite's best first
    alarms: dict[str, list[str]]  # by result, the critical rules that it broke


def conclusions_on(visit: Visit, results: list[Result]) -> Conclusions:
    ids = tuple(sorted(result.id for result in results))

    def draw() -> Conclusions:
        suites = findings.read_suites(visit.db, ids) if ids else []
        ranked = [result for suite in suites for result in findings.in_ranked_order(suite)]
        return Conclusions(
            findings.findings_of_suites(visit.db, suites),
            [result.id for result in ranked],
            {result.id: list(result.critical_breaks) for result in ranked},
        )

    return visit.remembered(("conclusions", ids), draw)


def link_of(finding: Finding) -> tuple[str, str]:
    """The text and the address of the link from a finding to its evidence."""
    subject, *others = finding.result_ids
    if finding.kind in ("leader", "change", "no_change", "drift") and others:
        return "Compare them", address("/differences", a=others[0], b=subject)
    if finding.kind == "corrected" and MASK not in f"{finding.rule}":
        return "See the disagreements", address(f"/disagreements/{subject}", rule=finding.rule)
    if not finding.answer_ids:
        return "See the result", f"/results/{subject}"
    if MASK in f"{finding.rule}{finding.attack}":  # no filter would match such a name
        return "Read an answer", f"/answers/{finding.answer_ids[0]}"
    verdict = "unknown" if finding.kind == "unknown" else "failed" if finding.rule or finding.attack else None
    return "Read the answers", address(
        "/answers",
        {"suite": finding.suite} if others and finding.kind == "attack" else {"result": subject},
        task=None if finding.task == OVERALL else finding.task,
        setting=finding.setting,
        variant=finding.attack,
        rule=finding.rule,
        verdict=verdict,
    )
