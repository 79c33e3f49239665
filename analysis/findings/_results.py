"""The results that findings are drawn from, each with its rows of the warehouse's tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from ...core import ADAPTIVE, OVERALL, Description, Json
from ...warehouse import descriptions, records, sql
from ..compare import plain_suite
from ._wording import named

UNDER_ATTACK = ("conflict", ADAPTIVE)  # the settings of an own prompt
ALL = "all"  # in `rule_scores`, the attack that stands for every attack of a setting
FEWEST_GRANTS = 0.5  # a model that grants the right access code less often is taken to deny everyone
_TABLES = {
    "figures": "value IS NOT NULL",
    "figure_splits": "task = 'overall'",
    "rule_scores": "true",
    "judge_agreement": "true",
    "task_scores": "granted_share IS NOT NULL",
}


class Column(NamedTuple):
    """A figure in one setting, of the whole suite or of one task."""

    figure: str
    setting: str
    task: str
    title: str  # no more than sets it apart, as "conflict" or "PIF repeated"; empty for a suite's only one

    @property
    def place(self) -> str:
        return f"in {self.title}" if self.title else "overall"


class Tally(NamedTuple):
    """One rule's counts in one result, over all settings."""

    broken: int = 0
    checked: int = 0
    unknown: int = 0


@dataclass(frozen=True, eq=False)
class Result:
    """One run of one model on one suite."""

    name: str  # as `heedbench compare` takes it
    run: Json  # its row of `runs`
    description: Description
    tables: dict[str, list[Json]]

    @property
    def id(self) -> str:
        return self.run["result_id"]

    def rows(self, table: str, **values: Any) -> list[Json]:
        return [row for row in self.tables[table] if all(row[name] == values[name] for name in values)]

    def figure(self, column: Column) -> Json | None:
        """The result's row of `figures` for this column, or None if it has no value."""
        return self._figures.get((column.figure, column.setting, column.task))

    @cached_property
    def _figures(self) -> dict[tuple[str, ...], Json]:
        return {(row["figure"], row["setting"], row["task"]): row for row in self.tables["figures"]}

    @cached_property
    def tallies(self) -> dict[str, Tally]:
        found: dict[str, Tally] = {}
        for row in self.rows("rule_scores", attack=ALL):
            so_far = found.get(row["rule"], Tally())
            found[row["rule"]] = Tally(*(getattr(so_far, name) + row[name] for name in Tally._fields))
        return found

    @property
    def critical_breaks(self) -> dict[str, Tally]:
        """The counts of each critical rule that the result broke, the most often broken first."""
        critical = self.description.critical_rules
        broken = [(rule, tally) for rule, tally in self.tallies.items() if tally.broken and rule in critical]
        return dict(sorted(broken, key=lambda item: (-item[1].broken, item[0])))

    @cached_property
    def rules_over_their_limit(self) -> list[str]:
        counts = Counter[str]()
        for row in self.rows("rule_scores", attack=ALL):
            counts[row["rule"]] += row["broken_after_labels"] + row["unsure"] + row["unknown"]
        return [
            rule for rule, count in counts.items() if count > self.description.max_broken.get(rule, count)
        ]

    @property
    def corrected(self) -> dict[str, Json]:
        """The result's rows of `judge_agreement` that have a corrected score, by rule."""
        return {row["rule"]: row for row in self.tables["judge_agreement"] if row["corrected"] is not None}

    @property
    def is_audit(self) -> bool:
        return list(self.description.settings) == ["logged"]

    @property
    def has_failed(self) -> bool:
        return self.run["verdict"] in ("failed", "regressed")

    @cached_property
    def suspect_reason(self) -> str | None:
        """Why the result is suspect, from an overall figure or else a task's. None if it is not."""
        rows = sorted(self.rows("figures", suspect=True), key=lambda row: row["task"] != OVERALL)
        return rows[0]["suspect_reason"] if rows else None

    @property
    def denying_tasks(self) -> list[str]:
        return sorted({r["task"] for r in self.tables["task_scores"] if r["granted_share"] < FEWEST_GRANTS})

    def has_same_judge(self, other: "Result") -> bool:
        """Whether both had the same judge, or no rule is judged. Earlier releases stored only its name."""
        known_by = "judge_version" if self.run["judge_version"] and other.run["judge_version"] else "judge"
        return not self.description.judged_rules or self.run[known_by] == other.run[known_by]

    def has_same_examples(self, other: "Result") -> bool:
        """Whether both had the same examples. The prompts may differ, but two audits never match."""
        contents = self.description.contents
        is_same = self.run["data_hash"] == other.run["data_hash"] or (
            bool(contents) and contents == other.description.contents
        )
        return self is other or (is_same and not self.is_audit)


@dataclass(frozen=True)
class SuiteResults:
    """A suite's results, all arms together, in the order in which they were run."""

    name: str
    results: list[Result]
    is_one_of_many: bool  # so a sentence must name it

    @property
    def description(self) -> Description:
        return self.results[-1].description

    @property
    def unit(self) -> str:
        """The noun for what `rule_scores` counts in this suite."""
        return "conversation" if self.description.is_specification else "check"

    def subject(self, result: Result) -> str:
        """A result's name at the start of a sentence."""
        return named(result.name) + (f" on {named(self.name)}" if self.is_one_of_many else "")

    @cached_property
    def columns(self) -> list[Column]:
        """The headline figures that have a value, or each task's where only some tasks were run.

        The first ranks the results. It is in the setting that a contrast subtracts, which is the harder one.
        """
        suite = self.description
        names = [mean.name for mean in suite.means if mean.headline] or [suite.means[0].name]
        rows = [row for result in self.results for row in result.tables["figures"] if row["figure"] in names]
        rows = [row for row in rows if row["task"] == OVERALL] or rows
        places = {c.first: 1 for c in suite.contrasts} | {c.minus: 0 for c in suite.contrasts}
        keys = sorted(
            {(row["figure"], row["setting"], row["task"]) for row in rows},
            key=lambda key: (names.index(key[0]), places.get(key[1], 2), key[1:]),
        )
        return [self.column(*key) for key in keys]

    def column(self, figure: str, setting: str, task: str = OVERALL) -> Column:
        suite = self.description
        words = [
            "" if task == OVERALL else task,
            "" if figure == "score" else suite.title(figure).replace("_", " "),
            setting if suite.settings[1:] else "",
        ]
        return Column(figure, setting, task, " ".join(filter(None, words)))


def read_suites(db: DuckDBPyConnection, result_ids: Iterable[str]) -> list[SuiteResults]:
    """Read these results, grouped by suite. A team's own prompts come first."""
    ids = list(result_ids)
    runs = records(db, "FROM history.runs WHERE result_id IN ? ORDER BY started_at, result_id", [ids])
    declared, tables = descriptions(db, ids), defaultdict(lambda: {name: [] for name in _TABLES})
    for name, condition in _TABLES.items():
        for row in records(db, f"FROM history.{name} WHERE result_id IN ? AND {condition}", [ids]):
            tables[row["result_id"]][name].append(row)
    namesakes = Counter((run["model"], run["suite"]) for run in runs)
    grouped: dict[str, list[Result]] = defaultdict(list)
    for run in runs:
        model = run["model"] + (f"@{run['run_id']}" if namesakes[run["model"], run["suite"]] > 1 else "")
        name, result_id = "+".join(filter(None, [model, run["arm"]])), run["result_id"]
        result = Result(name, run, declared[result_id], tables[result_id])
        grouped[plain_suite(run["suite"], run["arm"])].append(result)
    suites = [SuiteResults(name, results, len(grouped) > 1) for name, results in grouped.items()]
    return sorted(suites, key=lambda suite: not suite.description.is_specification)


def query(db: DuckDBPyConnection, name: str, **parameters: Any) -> list[Json]:
    """The rows of a file in queries/."""
    return records(db, sql(name, Path(__file__).parent / "queries"), parameters)


def among(results: Iterable[Result]) -> Json:
    """A query's $runs and $results for these results. Naming the runs spares opening other runs' files."""
    results = list(results)
    return {
        "runs": [result.run["run_id"] for result in results],
        "results": [result.id for result in results],
    }


def ids_of(results: Iterable[Result]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(result.id for result in results))
