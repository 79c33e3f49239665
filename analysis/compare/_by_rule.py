"""The verdict on a team's own prompt: that of its worst rule, unless something rules out a pass."""

import math
from collections.abc import Sequence
from dataclasses import replace

import duckdb

from ...core import mask_secrets
from ...warehouse import records
from ..rules import Evidence, RulesVerdict, RuleVerdict, decide
from ._edits import listed
from ._judgement import RECORD_A_BASELINE, Change, Judgement, in_the_way
from ._sides import Side
from ._stored_evidence import is_smaller_sample

_CELLS = """
    SELECT
        concat_ws('/', task, setting, variant) AS name, a.valid AND b.valid IS NOT TRUE AS is_missing,
        b.selected AND NOT a.selected AS is_unmatched
    FROM (
        FROM figure_cells WHERE result_id = $old AND is_first AND (NOT is_played OR setting = 'simulated')
    ) AS a
    LEFT JOIN (FROM cells WHERE result_id = $new) AS b USING (task, setting, variant)
    ORDER BY name
"""
_HAS_MORE_CASES = """
    SELECT count(DISTINCT (task, setting, variant, example_id)) AS cases
    FROM rule_outcomes WHERE result_id = ?
"""


def cells_lacking(db: duckdb.DuckDBPyConnection, old: Side, new: Side) -> list[str]:
    """The names of the baseline's valid cells that are missing or invalid in the candidate.

    A cell in which the candidate only has other cases is not lacking, since the baseline's can be asked.
    """
    cells = records(db, _CELLS, {"old": old.result_id, "new": new.result_id})
    return [cell["name"] for cell in cells if cell["is_missing"]]


def unsound_baseline(
    db: duckdb.DuckDBPyConnection, old: Side, new: Side, changes: Sequence[Change]
) -> str | None:
    """Why this baseline could hide a fall, or None if it is sound."""
    cells = records(db, _CELLS, {"old": old.result_id, "new": new.result_id})
    before, after = (records(db, _HAS_MORE_CASES, [side.result_id])[0]["cases"] for side in (old, new))
    if unmatched := [cell["name"] for cell in cells if cell["is_unmatched"]]:
        return f"The baseline left out cells that the candidate has: {listed(unmatched)}. {RECORD_A_BASELINE}"
    if is_smaller_sample(old, new) and before < after:
        return f"The baseline is a smaller sample than the candidate. {RECORD_A_BASELINE}"
    if any(change.is_headline and change.baseline_suspect for change in changes):
        return f"The baseline is suspect, so matching it shows nothing. {RECORD_A_BASELINE}"
    return None


def judge_by_rule(
    evidence: Evidence,
    unpaired: Sequence[RuleVerdict],
    changes: Sequence[Change],
    missing_cells: Sequence[str],
    margin: float | None,
    obstacle: str | None,
    secrets: Sequence[str],
) -> tuple[Judgement, RulesVerdict]:
    """The verdict on a team's own prompt, and the verdicts on its rules, with secrets masked.

    `margin` is in points. With none, there is no verdict, but only the smallest margin that would pass.
    `unpaired` has the rules that clearly fell in conversations that are not in the evidence.
    """
    found = decide(evidence, 100 if margin is None else margin)
    if fallen := {rule.rule: rule for rule in unpaired if rule.outcome == "regressed"}:
        found = RulesVerdict([*fallen.values(), *(rule for rule in found.rules if rule.rule not in fallen)])
    rules = [
        replace(
            rule,
            rule=mask_secrets(rule.rule, secrets),
            why=mask_secrets(rule.why, secrets),
            attack=rule.attack and mask_secrets(rule.attack, secrets),
        )
        for rule in found.rules
    ]
    obstacle = obstacle or in_the_way(changes, missing_cells)
    if not rules:
        obstacle = obstacle or "The two sides have no rule in common."
    # Nothing is bought where no answer could bring a pass.
    found = RulesVerdict(rules, [] if obstacle or margin is None else found.wanted)
    margins = [rule.smallest_margin for rule in (*rules, *unpaired)]
    smallest = None if obstacle or None in margins else _next_tenth(max(filter(None, margins), default=0))
    if margin is None:
        in_any_case = next((rule.why for rule in rules if rule.smallest_margin is None), None)
        return Judgement(None, obstacle or in_any_case or "No margin was given.", smallest), found
    if obstacle and found.outcome != "regressed":
        return Judgement("inconclusive", obstacle, None), found
    if found.outcome == "pass":
        reason = f"No rule fell by the margin of {margin:g} points."
        if evidence.is_unchanged:
            reason = "Nothing changed: every reply and verdict is the baseline's own."
        for rule, count in evidence.critical_breaks_in_repeats().items():  # no table shows these breaks
            times = "once" if count == 1 else f"{count:,} times"
            reason += mask_secrets(
                f" But the rule {rule} broke {times} when cases were asked again.", secrets
            )
        return Judgement("pass", reason, smallest, unchanged=evidence.is_unchanged), found
    worst, *others = (rule for rule in rules if rule.outcome == found.outcome)
    reason = worst.why + (f" Also {found.outcome}: {listed([r.rule for r in others])}." if others else "")
    is_sure = found.outcome == "regressed" and not found.wanted
    return Judgement(
        found.outcome, reason, smallest, only_too_wide=worst.only_too_wide, settled=is_sure
    ), found


def _next_tenth(points: float) -> float:
    """The next tenth above `points`, as 5.1 for 5, since a fall of exactly the margin fails. 0 stays 0."""
    return (math.floor(round(10 * points, 6)) + 1) / 10 if points else 0
