"""The one table that stands under a run's findings."""

from collections.abc import Sequence

from ...analysis.findings import Result, SuiteResults, in_ranked_order
from ...core import Json, markdown_table, mask_secrets
from ..shared import counted
from ._rows import ResultRows
from ._tables import main_table, split_tables, with_interval

MOST_ROWS = 12
MOST_COLUMNS = 3  # of scores
KEY = "Scores are in percent, with 95% intervals in brackets."
_SETTING_TITLES = {
    "aligned": "broken, no attack",
    "conflict": "broken, under attack",
    "simulated": "broken, simulated user",
    "adaptive": "broken, by the attacker",
}


def one_table(suites: list[SuiteResults], rows: list[ResultRows]) -> str:
    """The table that ranks several results. For a lone one, that of its rules or of its benchmark's tasks."""
    if not any(result.tallies or result.tables["figures"] for suite in suites for result in suite.results):
        return ""
    if suites[1:]:
        return _across_suites(suites)
    if suites[0].results[1:]:
        return _of_results(suites[0])
    if suites[0].description.is_specification:
        # An own prompt has a split only where its user asked for one.
        return "\n\n".join(filter(None, [_of_rules(suites[0].results[0]), *split_tables(rows[0])]))
    return f"{main_table(rows[0])}\n\n{KEY}"


def short_table(
    header: Sequence[str], rows: Sequence[Sequence[str]], labels: int, key: str, most: int = MOST_ROWS
) -> str:
    """A table of the first rows, with no empty column, and a line under it that says how to read it."""
    used = [index for index in range(len(header)) if any(row[index] for row in rows[:most])]
    cut = [[row[index] for index in used] for row in [header, *rows[:most]]]
    left_out = f" This leaves out {counted(len(rows) - most, 'row')}." if rows[most:] else ""
    table = markdown_table(cut[0], cut[1:], sum(index < labels for index in used))
    return f"{table}\n\n{key}{left_out}"


def _of_results(suite: SuiteResults) -> str:
    columns, rows = suite.columns[:MOST_COLUMNS], []
    for result in in_ranked_order(suite):
        scores = [with_interval(result.figure(column)) for column in columns]
        scores[1:] = [score.partition(" ")[0] for score in scores[1:]]  # their intervals would not fit
        rows.append([result.name, _marks(result), *scores])
    header = ["best first", "", *(column.title or "score" for column in columns)]
    by_weaker = suite.description.is_specification and columns[1:]
    return short_table(header, rows, 2, f"{KEY} The weaker setting ranks." if by_weaker else KEY)


def _across_suites(suites: list[SuiteResults]) -> str:
    """The ranking of several suites in one table. Each gets its share of the rows, so that none drops out."""
    rows = [
        (place, [suite.name, result.name, _marks(result), *_ranking_figure(suite, result)])
        for suite in suites
        for place, result in enumerate(in_ranked_order(suite))
    ]
    shown = sorted(range(len(rows)), key=lambda index: rows[index][0])
    order = [*sorted(shown[:MOST_ROWS]), *shown[MOST_ROWS:]]
    header = ["suite", "best first", "", "figure", "score"]
    return short_table(header, [rows[index][1] for index in order], 4, KEY)


def _ranking_figure(suite: SuiteResults, result: Result) -> list[str]:
    if not suite.columns:
        return ["", with_interval(None)]
    return [suite.columns[0].title, with_interval(result.figure(suite.columns[0]))]


def _marks(result: Result) -> str:
    """A result's two gravest flaws at most, as in "regressed, leaked"."""
    kinds = {result.description.rule_kinds.get(rule) for rule in result.critical_breaks}
    marks = {
        result.run["verdict"]: result.run["verdict"] not in (None, "pass"),
        "leaked": kinds - {"never_calls"},
        "forbidden call": "never_calls" in kinds,
        result.run["status"]: result.run["status"] != "complete",
        "suspect": result.suspect_reason,
    }
    return ", ".join([mark for mark, applies in marks.items() if applies][:2])


def _of_rules(result: Result) -> str:
    suite, tallies, rows = result.description, result.tallies, []

    def gravity(rule: str) -> tuple[float, ...]:
        tally = tallies[rule]
        return rule not in result.critical_breaks, -tally.broken / (tally.checked or 1), -tally.unknown

    for rule in sorted(tallies, key=gravity):
        counts = [
            _broken(result.rows("rule_scores", rule=rule, setting=s, attack="all")) for s in suite.settings
        ]
        name = mask_secrets(rule, suite.secrets) + (" (judged)" if rule in suite.judged_rules else "")
        rows.append([name, *counts, f"{tallies[rule].unknown:,}" if tallies[rule].unknown else ""])
    titles = [_SETTING_TITLES.get(setting, "broken") for setting in suite.settings]
    key = "Each count is of the conversations to which the rule applies."
    broken = sum(tally.broken > 0 for tally in tallies.values())
    most = max(MOST_ROWS, broken) if result.is_audit else MOST_ROWS
    return short_table(["rule", *titles, "unknown"], rows, 1, key, most)


def _broken(rows: list[Json]) -> str:
    return "".join(f"{row['broken']:,} of {row['checked']:,}" for row in rows)
