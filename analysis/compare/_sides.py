"""Finding the results that a side's name, such as `MODEL@SNAPSHOT`, stands for."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal

import duckdb

from ...core import Description, InputError, Json, suggestion
from ...warehouse import descriptions, records, sql
from ._queries import QUERIES

PREVIOUS = "previous"


@dataclass(frozen=True)
class Side:
    """The result that was taken for one side, on one suite. All but the last field are columns of `runs`."""

    model: str
    suite: str
    snapshot: str
    run_id: str
    result_id: str
    status: str
    started_at: datetime
    limited: bool
    valid_cells: int
    data_hash: str
    checker_version: str
    request_params: str
    deviations: str
    example_limit: int | None
    arm: str | None
    tags: dict[str, str]
    description: Description


@dataclass(frozen=True)
class NamedResults:
    runs: list[Json]
    arm: str | None = None  # where the name ended in +ARM


def plain_suite(suite: str, arm: str | None) -> str:
    """A suite's name without its arm."""
    return suite.removesuffix(f"+{arm}") if arm else suite


def sides_of(db: duckdb.DuckDBPyConnection, runs: Iterable[Json]) -> list[Side]:
    runs = list(runs)
    found = descriptions(db, (run["result_id"] for run in runs))
    columns = [field.name for field in fields(Side)][:-1]
    return [
        Side(**{name: run[name] for name in columns}, description=found[run["result_id"]]) for run in runs
    ]


def results_of(
    db: duckdb.DuckDBPyConnection, name: str, role: Literal["baseline", "candidate"], *, gating: bool = False
) -> tuple[dict[str, Side], str | None]:
    """The result that the name stands for on each suite, and the arm that it names.

    When `gating`, a result that did not pass its own gate is taken only if the name fits no other on that
    suite. Otherwise a regression would become the baseline that lets the next one through.
    """
    runs = stored_names(db)
    if not (named := find_named(runs, name)):
        raise InputError(f"The store has no model, MODEL@SNAPSHOT or run {name!r}.{_hint(runs, name)}")
    models = sorted({run["model"] for run in named.runs})
    if len(models) > 1:
        choices = ", ".join(f"{model}@{named.runs[0]['run_id']}" for model in models)
        raise InputError(f"{name!r} has several models. Name one: {choices}.")
    result_ids = [run["result_id"] for run in named.runs]
    sides = _chosen(db, role, result_ids)
    if gating:
        rejected = {row["result_id"] for row in records(db, sql("rejected_results", QUERIES))}
        if not rejected.isdisjoint(result_ids):
            accepted = _chosen(db, role, [result_id for result_id in result_ids if result_id not in rejected])
            sides |= {suite: side for suite, side in accepted.items() if side.valid_cells}
    return sides, named.arm


def _chosen(db: duckdb.DuckDBPyConnection, role: str, result_ids: list[str]) -> dict[str, Side]:
    taken = records(db, sql(f"{role}_results", QUERIES), {"result_ids": result_ids}) if result_ids else []
    return {side.suite: side for side in sides_of(db, taken)} if taken else {}


def stored_names(db: duckdb.DuckDBPyConnection) -> list[Json]:
    return records(db, "SELECT model, snapshot, run_id, result_id, arm, tags FROM history.runs")


def find_named(runs: list[Json], name: str) -> NamedResults | None:
    if named := _named(runs, name):
        return NamedResults(named)
    for plus in (index for index, character in enumerate(name) if character == "+"):
        arm = name[plus + 1 :]
        if named := [run for run in _named(runs, name[:plus]) if run["arm"] == arm]:
            return NamedResults(named, arm)
    return None


def _named(runs: list[Json], name: str) -> list[Json]:
    # A model's own name is tried first, as it may hold an @.
    for form in ("{model}", "{model}@{snapshot}", "{run_id}", "{model}@{run_id}", "{result_id}"):
        if named := [run for run in runs if form.format_map(run) == name]:
            return named
    return [run for run in runs if name in _tagged_names(run)]


def _tagged_names(run: Json) -> list[str]:
    return [f"{run['model']}@{key}={value}" for key, value in (run["tags"] or {}).items()]


def _hint(runs: list[Json], name: str) -> str:
    known = []
    for run in runs:
        if name.startswith(run["model"] + "@"):
            known += ["{model}@{snapshot}".format_map(run), *_tagged_names(run)]
        if name.startswith(run["model"] + "+") and run["arm"]:
            known.append("{model}+{arm}".format_map(run))
    return suggestion(name, known or [run["model"] for run in runs])
