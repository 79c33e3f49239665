"""A figure taken apart by task, turn, rule or the like, with the results side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from ...analysis.findings import Result
from ...core import OVERALL, Json
from ..shared import Estimate, Point, estimate
from ._suites import Column, ShownSuite

MOST_OPEN_LEVELS = 30  # a longer table is folded away
MOST_CHARTED = 6  # results


@dataclass(frozen=True)
class Breakdown:
    column: Column
    by: str
    levels: dict[str, dict[Result, Estimate]]
    is_leading: bool  # it belongs to the first column that has a breakdown

    @property
    def title(self) -> str:
        return f"{self.column.title}, by {self.by}"

    @property
    def is_curve(self) -> bool:
        return len(self.levels) > 1 and all(map(str.isdecimal, self.levels))

    @property
    def is_open(self) -> bool:
        return self.is_leading and not self.is_curve and len(self.levels) <= MOST_OPEN_LEVELS

    def curve(self, result: Result) -> list[Point]:
        return [Point(int(x), found[result]) for x, found in self.levels.items() if result in found]


class Chart(NamedTuple):
    lines: dict[str, list[Point]]
    title: str
    across: str


def charts(found: list[Breakdown], results: list[Result]) -> list[Chart]:
    """The charts of the breakdowns whose levels are numbers, such as turns.

    A figure with several settings gets a chart for each result. With one setting, the results share a chart.
    """
    alike: dict[tuple[str, str], list[Breakdown]] = {}
    for breakdown in (breakdown for breakdown in found if breakdown.is_curve):
        alike.setdefault((breakdown.column.figure, breakdown.by), []).append(breakdown)
    drawn = []
    for (figure, by), (first, *others) in alike.items():
        if not others:
            drawn.append(Chart({r.name: first.curve(r) for r in results}, first.title, by.capitalize()))
        for result in results[:MOST_CHARTED] if others else []:
            lines = {breakdown.column.setting: breakdown.curve(result) for breakdown in (first, *others)}
            title = f"{result.name}: {result.description.title(figure)} by {by}"
            drawn.append(Chart(lines, title, by.capitalize()))
    return drawn


def breakdowns(suite: ShownSuite) -> list[Breakdown]:
    found: list[Breakdown] = []
    for column in dict.fromkeys([*suite.headlines, *suite.means]):
        for by, scores in _splits(suite, column):
            levels: dict[str, dict[Result, Estimate]] = {}
            for result, level, score in scores:
                if score:
                    levels.setdefault(str(level), {})[result] = score
            if levels:
                found.append(Breakdown(column, by, _in_order(levels), not found or found[0].column == column))
    return found


_Scores = Iterable[tuple[Result, object, Estimate | None]]


def _splits(suite: ShownSuite, column: Column) -> Iterator[tuple[str, _Scores]]:
    description, results = suite.description, suite.scored

    def of(table: str, level: str, value: str, **wanted: str) -> _Scores:
        rows: list[tuple[Result, Json]] = [
            (result, row) for result in results for row in result.tables[table]
        ]
        wanted["setting"] = column.setting
        return [(r, row[level], estimate(row, value)) for r, row in rows if wanted.items() <= row.items()]

    # A lone result has all its tasks in one table already.
    if results[1:] and (suite.tasks[1:] or suite.task != OVERALL):
        yield "task", [(r, task, suite.score(r, column, task)) for r in results for task in suite.tasks]
    # Rules and attacks have tables of their own.
    unshown = ("rule", "variant") if description.has_attacks else description.layout.unshown_splits
    for split in next(mean.split_by for mean in description.means if mean.name == column.figure):
        if split not in unshown:
            scores = of("figure_splits", "level", "value", figure=column.figure, split_by=split)
            yield split.replace("_", " "), scores
    for more in description.layout.more_splits:
        yield more.title, of(more.table, more.level, more.value)


def _in_order(levels: dict[str, dict[Result, Estimate]]) -> dict[str, dict[Result, Estimate]]:
    """Sort the levels: numbers rise, and other levels start with the weakest."""
    if all(map(str.isdecimal, levels)):
        return dict(sorted(levels.items(), key=lambda item: int(item[0])))
    return dict(sorted(levels.items(), key=lambda item: fmean(score.value for score in item[1].values())))
