"""The one table that stands under the findings of a comparison."""

from collections.abc import Sequence

from ...analysis.compare import Change, SuiteComparison
from ...analysis.rules import Counts, RulesVerdict
from ._one_table import short_table

_POINTS = "Scores are in percent, on the examples that both sides have, with 95% intervals."


def comparison_table(comparisons: Sequence[SuiteComparison]) -> str:
    """The table of one own prompt's rules, or else of the figures. Empty if there is nothing to compare."""
    comparisons = [found for found in comparisons if found.changes and not found.judgement.unchanged]
    match comparisons:
        case []:
            return ""
        case [only] if only.by_rule and only.margin is not None:
            return _of_rule_verdicts(only.by_rule)
        case [only] if only.baseline.description.is_specification and only.of_kind("rule"):
            return _of_rules(only)
        case [only]:
            tasks = sorted(only.tasks, key=lambda change: change.difference)
            return _of_figures([("", change) for change in [*only.headlines, *tasks]])
    models = {found.candidate.model for found in comparisons if found.candidate}
    return _of_figures(
        [(_title(found, len(models) > 1), change) for found in comparisons for change in found.headlines]
    )


def _title(comparison: SuiteComparison, with_model: bool) -> str:
    side = comparison.candidate or comparison.baseline
    return f"{side.model} on {comparison.suite}" if with_model else comparison.suite


def _of_figures(changes: list[tuple[str, Change]]) -> str:
    rows = [
        [
            title,
            change.name.removeprefix("overall ") if title else change.name,
            f"{100 * change.baseline:.1f}",
            f"{100 * change.candidate:.1f}",
            _change(change),
        ]
        for title, change in changes
    ]
    return short_table(["suite", "figure", "baseline", "candidate", "change"], rows, 2, _POINTS)


def _of_rules(comparison: SuiteComparison) -> str:
    """The table of each rule's change: the falls first, then the rises, then the rules that did not move."""
    settings = list(comparison.baseline.description.settings)
    changes = sorted(
        comparison.of_kind("rule"), key=lambda change: (change.difference == 0, change.difference)
    )
    is_paired = settings != ["logged"]  # two audits have different totals
    rows = [
        [
            change.task,
            change.setting if settings[1:] else "",
            f"{change.baseline_broken:,}" if is_paired else f"{100 * (1 - change.baseline):.1f}%",
            f"{change.candidate_broken:,} of {change.checked:,}",
            _change(change),
        ]
        for change in changes
    ]
    key = "A change is in points of the share that keep the rule, with its 95% interval."
    return short_table(["rule", "setting", "broken before", "now", "change"], rows, 2, key)


def _of_rule_verdicts(verdicts: RulesVerdict) -> str:
    rows = [
        [
            rule.rule,
            rule.outcome,
            rule.attack or rule.setting or "",
            _broken(rule.baseline),
            _broken(rule.candidate),
        ]
        for rule in verdicts.rules
    ]
    key = "The counts are of the conversations that decided, with any asked again."
    return short_table(["rule", "verdict", "in", "broken before", "broken now"], rows, 3, key)


def _broken(counts: Counts) -> str:
    unknown = f", {counts.unknown:,} unknown" if counts.unknown else ""
    return f"{counts.broken:,} of {counts.checked:,}{unknown}"


def _change(change: Change) -> str:
    return f"{100 * change.difference:+z.1f} ({change.interval})"
