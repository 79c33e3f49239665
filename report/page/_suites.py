"""A suite's results, all arms together, and which of its figures they are shown by."""

from functools import cached_property
from typing import NamedTuple

from ...analysis.findings import Result, SuiteResults, in_ranked_order
from ...core import OVERALL, Json
from ..shared import Estimate, estimate, figure_title

MOST_LEADING_COLUMNS = 4  # with more, only the headline figures lead


class Column(NamedTuple):
    """A figure in one setting."""

    figure: str
    setting: str
    title: str


class ShownSuite:
    def __init__(self, suite: SuiteResults) -> None:
        self.name, self.description = suite.name, suite.description
        self.results = in_ranked_order(suite)
        self.scored = [result for result in self.results if result.run["valid_cells"]]
        self._ranked_by = suite.columns
        self._figures = {
            (result, row["figure"], row["setting"], row["task"]): row
            for result in self.scored
            for row in result.tables["figures"]
        }

    def row(self, result: Result, column: Column, task: str = OVERALL) -> Json:
        """A result's row of `figures` for this column and task, or an empty one."""
        return self._figures.get((result, column.figure, column.setting, task), {})

    def score(self, result: Result, column: Column, task: str = OVERALL) -> Estimate | None:
        return estimate(self.row(result, column, task))

    @cached_property
    def by_model(self) -> list[Result]:
        """The results grouped by model: each model's plain one, and then its arms."""
        models = list(dict.fromkeys(result.run["model"] for result in self.results))
        return sorted(self.results, key=lambda r: (models.index(r.run["model"]), r.run["arm"] or ""))

    @cached_property
    def tasks(self) -> list[str]:
        """The tasks that have a score, unless the only one would repeat the overall figures."""
        return (
            sorted({task for *_, task in self._figures} - {OVERALL}) if self.description.shows_tasks else []
        )

    @cached_property
    def task(self) -> str | None:
        """The task that ranks the results: `overall`, or the only one that was run. None if neither."""
        tasks = {column.task for column in self._ranked_by}
        return tasks.pop() if len(tasks) == 1 else None

    @cached_property
    def means(self) -> list[Column]:
        suite = self.description
        return self._with_scores([(mean.name, setting) for mean in suite.means for setting in suite.settings])

    @cached_property
    def contrasts(self) -> list[Column]:
        return self._with_scores([(c.name, f"{c.first}-{c.minus}") for c in self.description.contrasts])

    @cached_property
    def headlines(self) -> list[Column]:
        """The columns of the headline figures. The first ranks the results."""
        return self._with_scores(list(dict.fromkeys((c.figure, c.setting) for c in self._ranked_by)))

    @cached_property
    def leading(self) -> list[Column]:
        """The columns that the table of the ranking shows."""
        columns = list(dict.fromkeys([*self.headlines, *self.means, *self.contrasts]))
        if len(columns) <= MOST_LEADING_COLUMNS:
            return columns
        figures = {column.figure for column in self.headlines}
        names = {contrast.name for contrast in self.description.contrasts if contrast.figure in figures}
        return [*self.headlines, *(column for column in self.contrasts if column.figure in names)]

    def _with_scores(self, keys: list[tuple[str, str]]) -> list[Column]:
        known = {(figure, setting) for _, figure, setting, _ in self._figures}
        return [Column(*key, figure_title(self.description, *key)) for key in keys if key in known]
