"""The results that a report shows, each with its rows of the warehouse's tables."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from ...analysis.findings import Result, SuiteResults, read_suites
from ...core import InputError, Json
from ...warehouse import records

# The tables that the report reads, on top of those that findings are drawn from.
TABLES = (
    *("usage", "ours_vs_published", "authority_vs_plain"),
    # Only some suites have rows in these, and the page shows those that do.
    *("aligned_vs_conflict", "reference_differences", "strong_vs_weak", "conflict_positions", "pif_n_k"),
)


def load_suites(db: DuckDBPyConnection, run_id: str | None) -> list[SuiteResults]:
    """A run's results, or else the current ones. A team's own prompts come first, then the fullest suites."""
    ids = [run["result_id"] for run in query(db, "shown_runs", run_id=run_id)]
    if run_id is not None and not ids:
        raise InputError(f"The tables have no run {run_id!r}. `heedbench runs list` gives each run's status.")
    suites = read_suites(db, ids)
    results = {result.id: result for suite in suites for result in suite.results}
    splits = {split.table for result in results.values() for split in result.description.layout.more_splits}
    for name in {*TABLES, *splits}:
        for result in results.values():
            result.tables[name] = []
        for row in query(db, "rows_of_results", table=f"history.{name}", ids=ids):
            results[row["result_id"]].tables[name].append(row)
    return sorted(suites, key=lambda suite: (not suite.description.is_specification, -len(suite.results)))


def find(rows: list[Json], **values: Any) -> Json:
    """The first row with these values, or an empty one."""
    return next((row for row in rows if all(row[name] == value for name, value in values.items())), {})


def among(results: Iterable[Result]) -> Json:
    """A query's $ids and $run_ids. Naming the runs spares opening the other runs' files."""
    runs = {result.id: result.run["run_id"] for result in results}
    return {"ids": list(runs), "run_ids": list(set(runs.values()))}


def query(db: DuckDBPyConnection, name: str, **parameters: Any) -> list[Json]:
    """The rows of a file in queries/."""
    return records(db, _sql(name), parameters)


@cache
def _sql(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.sql").read_text(encoding="utf-8")
