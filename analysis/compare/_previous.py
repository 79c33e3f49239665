"""What `previous` stands for: the last good result, and the earlier ones that it descends from."""

import math
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

import duckdb

from ...core import CHATS_CUT_SHORT, Cell, Json
from ...store import DamagedFile, Store, paths, read_plan, schemas
from ...store.paths import run_of_result
from ...warehouse import records, sql
from ._queries import QUERIES
from ._sides import Side, sides_of

MOST_MESSAGES_TO_ADD_UP = 0.1  # as a share of those that the chain had


class Extent(NamedTuple):
    """How much of its suite a candidate runs."""

    cells: Collection[Cell] = ()
    limit: int | None = None
    last_turn: int = 1  # of its longest chat


def last_turn_of(db: duckdb.DuckDBPyConnection, result_id: str) -> int:
    query = "SELECT max(turn) AS turn FROM history.responses WHERE result_id = ?"
    return records(db, query, [result_id])[0]["turn"] or 1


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
    chain that added a rule, an attack or many messages.
    """
    runs = records(db, sql("previous_results", QUERIES), {"model": model, "suite": suite, "before": before})
    as_large = (run for run in runs if _is_as_large(db, run, extent))
    ids = _chain(store, as_large, runs, extent) or _chain(store, runs, runs, extent)
    found = records(db, "FROM history.runs WHERE result_id IN ?", [ids])
    sides = {side.result_id: side for side in sides_of(db, found)}
    held_against, covered = [], set[str]()
    for result_id in reversed(list(dict.fromkeys(ids))):
        own = set(sides[result_id].description.contents)
        if result_id in (ids[0], ids[-1]) or _adds_much(own - covered, covered):
            held_against.insert(0, sides[result_id])
            covered |= own
    return held_against


def _is_as_large(db: duckdb.DuckDBPyConnection, run: Json, extent: Extent) -> bool:
    if (run["example_limit"] or math.inf) < (extent.limit or math.inf):
        return False
    return CHATS_CUT_SHORT not in run["deviations"] or last_turn_of(db, run["result_id"]) >= extent.last_turn


def _adds_much(added: set[str], covered: set[str]) -> bool:
    """Each result that is held against costs a comparison, so single messages are left to add up."""
    new, old = (sum(name.startswith("message ") for name in names) for names in (added, covered))
    return new > MOST_MESSAGES_TO_ADD_UP * old or any(name.startswith(("rule ", "attack ")) for name in added)


def _chain(store: Store, runs: Iterable[Json], of_any_size: list[Json], extent: Extent) -> list[str]:
    """The ids of the results among `runs` that passed, back to the last that was run with no baseline.

    Where one passed against a smaller sample, the chain goes on from that.
    """
    ids, baseline = [], None
    places = {run[key]: place for place, run in enumerate(of_any_size) for key in ("scored_id", "result_id")}
    for run in runs:
        if baseline in places and places[baseline] < places[run["result_id"]]:
            break
        gate = _stored_verdict(store, run) if run["gated"] else {"passed": True, "baseline": None}
        if (
            gate
            and gate["passed"]
            and cells_of(store, run["result_id"], selected=False).isdisjoint(extent.cells)
        ):
            ids.append(run["scored_id"])
            if not (baseline := gate["baseline"]):
                return ids
    if baseline in places and of_any_size[places[baseline]]["scored_id"] not in ids:
        earlier = of_any_size[places[baseline] :]
        return ids + _chain(store, earlier, earlier, extent)
    return ids


def _stored_verdict(store: Store, run: Json) -> Json | None:
    try:
        rows = store.read([paths.gate(run["run_id"])], schemas.GATES).to_pylist()
    except DamagedFile:  # it was stopped before its verdict, or was only an early wave
        return None
    return next((row for row in rows if row["result_id"] == run["result_id"]), None)
