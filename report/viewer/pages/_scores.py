"""The pages of figures: every suite, one suite, one result, and the list of runs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from ....core import OVERALL, Form, Json, parse_form
from ....warehouse import records
from ...shared import Point, estimate
from .._findings import Conclusions, conclusions_on
from .._page import Page, Visit
from .._results import Column, Result

MOST_LEADING_COLUMNS = 5
_WORST_RULE_FIRST = "sum(broken) OVER (PARTITION BY rule) DESC, rule"


class _Choice(Form):
    name: str


@dataclass(frozen=True)
class Scores:
    """Some results' rows of `figures`."""

    results: list[Result]  # the best first
    columns: list[Column]  # those that any of them has
    tasks: list[str]
    rows: dict[tuple[str, str, str, str], Json]
    alarms: dict[str, list[str]]  # by result, the critical rules that it broke

    def row(self, result: Result, column: Column, task: str = OVERALL) -> Json | None:
        return self.rows.get((result.id, column.figure, column.setting, task))

    @property
    def leading(self) -> list[Column]:
        if len(self.columns) <= MOST_LEADING_COLUMNS:
            return self.columns
        headlines = {(row["figure"], row["setting"]) for row in self.rows.values() if row["is_headline"]}
        return [column for column in self.columns if column[:2] in headlines] or self.columns


def overview(visit: Visit) -> Page:
    current = [result for results in visit.suites.values() for result in results]
    drawn = conclusions_on(visit, current)
    # The latest run may be incomplete, or only a sample, and a leak in it must still be seen here.
    latest = next((result.row["run_id"] for result in visit.results.values()), None)
    apart = [r for r in visit.results.values() if r.row["run_id"] == latest and r not in current]
    names = sorted(visit.suites, key=lambda s: (not visit.suites[s][0].description.is_specification, s))
    values = {
        "suites": {name: _scores(visit, visit.suites[name], drawn, only_overall=True) for name in names},
        "findings": drawn.findings,
        "findings_apart": conclusions_on(visit, apart).findings,
    }
    return Page("overview.html", values | {"visit": visit})


def suite(visit: Visit) -> Page:
    name = parse_form(_Choice, dict(visit.query), "The address").name
    drawn = conclusions_on(visit, visit.current(name))
    scores = _scores(visit, visit.current(name), drawn)
    ids = [result.id for result in scores.results]
    rules = records(
        visit.db,
        f"FROM history.rule_scores WHERE result_id IN ? AND attack = 'all' ORDER BY {_WORST_RULE_FIRST}",
        [ids],
    )
    settings = [column.setting for column in scores.results[0].columns]
    setting = next((own for own in settings if any(row["setting"] == own for row in rules)), None)
    splits = _splits(visit, ids)
    return Page(
        "suite.html",
        {
            "name": name,
            "scores": scores,
            "findings": drawn.findings,
            "visit": visit,
            "setting": setting,
            "rules": _by((row for row in rules if row["setting"] == setting), "rule", "result_id"),
            "charts": _charts(scores, splits),
        },
    )


def result(visit: Visit, result_id: str) -> Page:
    shown = visit.result(result_id)
    drawn = conclusions_on(visit, [shown])
    scores = _scores(visit, [shown], drawn)
    rules = records(
        visit.db, f"FROM history.rule_scores WHERE result_id = ? ORDER BY {_WORST_RULE_FIRST}", [result_id]
    )
    failed = "FROM history.validations WHERE result_id = ? AND NOT success ORDER BY task, setting, variant"
    splits = defaultdict(lambda: defaultdict(dict))
    for row in _splits(
        visit, [result_id], by_task=shown.description.shows_tasks and not shown.description.has_attacks
    ):
        splits[row["split_by"]][row["task"], row["level"]][row["figure"], row["setting"]] = row
    return Page(
        "result.html",
        {
            "result": shown,
            "scores": scores,
            "findings": drawn.findings,
            "baseline": visit.baseline_of(shown),
            "is_current": shown in visit.suites.get(shown.suite, []),
            "rules": _by(rules, "rule", "setting", "attack"),
            "settings": [s for s in shown.description.settings if any(row["setting"] == s for row in rules)],
            "attacks": sorted(
                {(row["setting"], row["attack"]) for row in rules if row["attack"] not in ("all", "default")}
            ),
            "splits": splits,
            "failed": records(visit.db, failed, [result_id]),
            "others": [r for r in visit.results.values() if r.suite == shown.suite and r is not shown],
        },
    )


def runs(visit: Visit) -> Page:
    by_run = groupby(visit.results.values(), lambda result: result.row["run_id"])
    return Page("runs.html", {"runs": {run_id: list(results) for run_id, results in by_run}})


def _scores(visit: Visit, results: list[Result], drawn: Conclusions, *, only_overall: bool = False) -> Scores:
    query = "FROM history.figures WHERE result_id IN ? AND (task = 'overall' OR NOT ?) ORDER BY task"
    found = records(visit.db, query, [[result.id for result in results], only_overall])
    rows = {(row["result_id"], row["figure"], row["setting"], row["task"]): row for row in found}
    present = {(row["figure"], row["setting"]) for row in found if only_overall or row["value"] is not None}
    columns = [column for column in results[0].columns if column[:2] in present]
    tasks = list(dict.fromkeys(row["task"] for row in found if row["task"] != OVERALL))
    return Scores(sorted(results, key=lambda r: drawn.order.index(r.id)), columns, tasks, rows, drawn.alarms)


def _splits(visit: Visit, result_ids: list[str], *, by_task: bool = False) -> list[Json]:
    """The results' rows of `figure_splits`, for each split that has several levels.

    With `by_task`, variants are split by task: one means something only there, unless it is an attack.
    """
    query = """
        FROM history.figure_splits
        WHERE result_id IN $ids AND (task = 'overall') <> ($by_task AND split_by = 'variant')
        QUALIFY count(DISTINCT level) OVER (PARTITION BY split_by, task) > 1
        ORDER BY split_by, task, try_cast(level AS DOUBLE), level
    """
    return records(visit.db, query, {"ids": result_ids, "by_task": by_task})


def _charts(scores: Scores, splits: list[Json]) -> dict[Column, dict[str, list[Point]]]:
    """Each figure against the turn, with a line for each result."""
    points = defaultdict(list)
    for row in splits:
        if row["split_by"] == "turn" and (score := estimate(row)):
            points[row["result_id"], row["figure"], row["setting"]].append(Point(int(row["level"]), score))
    lines = {c: {r.name: points[r.id, c.figure, c.setting] for r in scores.results} for c in scores.columns}
    return {column: series for column, series in lines.items() if any(series.values())}


def _by(rows: Iterable[Json], outer: str, *inner: str) -> dict[str, dict[tuple[str, ...], Json]]:
    grid = defaultdict(dict)
    for row in rows:
        grid[row[outer]][tuple(row[name] for name in inner)] = row
    return dict(grid)
