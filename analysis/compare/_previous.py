"""What `previous` stands for: the last good result, and the earlier ones that it descends from."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

import duckdb

from ...core import Cell, Json
from ...store import DamagedFile, Store, paths, read_plan, schemas
from ...store.paths import run_of_result
from ...warehouse import records, sql
from ._queries import QUERIES
from ._sides import Side, sides_of


class Extent(NamedTuple):
    """How much of its suite a candidate runs."""

    cells: Collection[Cell] = ()
    limit: int | None = None


def cells_of(store: Store, result_id: str, *, selected: bool) -> set[Cell]:
    """The cells of a result's suite that its run took, or those that it left out."""
    cells = read_plan(store, run_of_result(result_id)).cells_of(result_id)
    return {
        Cell(c["task"], c["setting"], c["variant"]) for c in cells if bool(c["examples_hash"]) == selected
    }


def previous_results(
    db: duckdb.DuckDBPyConnection,
    store: Store,
    model: str,
    suite: str,
    extent: Extent,
    before: datetime = datetime.max,
) -> list[Side]:
    """The results that `previous` stands for, the latest first. Empty if there is no sound baseline.

    The latest is complete, not suspect, passed any gate, and left out none of the candidate's cells. So that
    small falls cannot add up, the list also has the start of its chain of passes, and each result in that
    chain that added a rule.
    """
    runs = records(db, sql("previous_results", QUERIES), {"model": model, "suite": suite, "before": before})
    as_large = [run for run in runs if (run["example_limit"] or math.inf) >= (extent.limit or math.inf)]
    ids = _chain(store, as_large, extent) or _chain(store, runs, extent)
    found = records(db, "FROM history.runs WHERE result_id IN ?", [ids])
    sides = {side.result_id: side for side in sides_of(db, found)}
    held_against, rules = [], set()
    for result_id in reversed(list(dict.fromkeys(ids))):
        own = {name for name in sides[result_id].description.contents if name.startswith("rule ")}
        if result_id in (ids[0], ids[-1]) or not own <= rules:
            held_against.insert(0, sides[result_id])
        rules |= own
    return held_against


def _chain(store: Store, runs: Iterable[Json], extent: Extent) -> list[str]:
    """The ids of the results that passed, back to the last that was run with no baseline."""
    ids = []
    for run in runs:
        gate = _stored_verdict(store, run) if run["gated"] else {"passed": True, "baseline": None}
        if (
            gate
            and gate["passed"]
            and cells_of(store, run["result_id"], selected=False).isdisjoint(extent.cells)
        ):
            ids.append(run["scored_id"])
            if not gate["baseline"]:
                break
    return ids


def _stored_verdict(store: Store, run: Json) -> Json | None:
    try:
        rows = store.read([paths.gate(run["run_id"])], schemas.GATES).to_pylist()
    except DamagedFile:  # it was stopped before its verdict, or was only an early wave
        return None
    return next((row for row in rows if row["result_id"] == run["result_id"]), None)
