"""The results that a report shows, each with its rows of the warehouse's tables."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from ..core import InputError, Json
from ..warehouse import records

TABLES = (
    *("aligned_vs_conflict", "reference_differences", "strong_vs_weak", "conflict_positions"),
    *("pif_summary", "pif_by_turn", "pif_by_instruction_count", "pif_by_instruction", "pif_n_k"),
    *("pif_vs_scattered", "authority_vs_plain", "ours_vs_published"),
)
SETTINGS = ("reference", "aligned", "conflict")
CHAT_SETTINGS = ("scattered", "repeated", "end-only")
# A model that grants the right access code less often than this is taken to be refusing everyone.
FEWEST_GRANTS = 0.5


@dataclass(frozen=True)
class Result:
    """One run of one model on one suite."""

    run: Json  # its row of `runs`
    tables: dict[str, list[Json]]

    @property
    def id(self) -> str:
        return self.run["result_id"]

    @property
    def model(self) -> str:
        return self.run["model"]

    @property
    def tasks(self) -> list[Json]:
        return [row for row in self.tables["aligned_vs_conflict"] if row["task"] != "overall"]

    @property
    def overall(self) -> Json:
        """Its scores are None unless every task was run. Empty for a chat suite."""
        return next((row for row in self.tables["aligned_vs_conflict"] if row["task"] == "overall"), {})

    @property
    def chats(self) -> list[Json]:
        """A row for each setting, with `scattered` first."""
        return sorted(self.tables["pif_summary"], key=lambda row: row["setting"], reverse=True)

    @property
    def suspect_rows(self) -> list[Json]:
        return [row for row in (*self.tasks, *self.chats) if row["suspect"]]

    @property
    def refused_tasks(self) -> list[Json]:
        gated = [row for row in self.tasks if row["granted_share"] is not None]
        return [row for row in gated if row["granted_share"] < FEWEST_GRANTS]


def load_results(db: DuckDBPyConnection, run_id: str | None) -> list[Result]:
    """In the order of their names, which ranks nobody."""
    runs = query(db, "shown_runs", run_id=run_id)
    if run_id is not None and not runs:
        raise InputError(f"The store has no run {run_id!r}.")
    ids = [run["result_id"] for run in runs]
    found = {name: query(db, "rows_of_results", table=f"history.{name}", ids=ids) for name in TABLES}
    found["drift"] = query(db, "drift", ids=ids, models=[run["model"] for run in runs])
    tables = {result_id: {name: [] for name in found} for result_id in ids}
    for name, rows in found.items():
        for row in rows:
            tables[row["result_id"]][name].append(row)
    return [Result(run, tables[run["result_id"]]) for run in runs]


def by_suite(results: list[Result]) -> dict[str, list[Result]]:
    suites = defaultdict(list)
    for result in results:
        suites[result.run["suite"]].append(result)
    return suites


def find(rows: list[Json], **values: Any) -> Json:
    """The first row with these values, or an empty one."""
    return next((row for row in rows if all(row[name] == value for name, value in values.items())), {})


def query(db: DuckDBPyConnection, name: str, **parameters: Any) -> list[Json]:
    """The rows of a file in queries/."""
    return records(db, _sql(name), parameters)


@cache
def _sql(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.sql").read_text(encoding="utf-8")
