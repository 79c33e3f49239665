"""Comparing a candidate with a baseline, on the examples that both have."""

from collections.abc import Sequence

import duckdb

from ...core import InputError, suggestion
from ...store import Store, open_store
from ...warehouse import connect, records
from ._comparison import SuiteComparison
from ._pairing import compare_pair
from ._previous import Extent, cells_of, last_turn_of, previous_results
from ._sides import (
    PREVIOUS,
    Side,
    find_named,
    plain_suite,
    results_of,
    sides_of,
    stored_names,
)


def sides_to_compare(
    db: duckdb.DuckDBPyConnection,
    store: Store,
    baseline: str,
    candidate: str,
    suites: Sequence[str],
    gating: bool,
) -> tuple[list[tuple[list[Side], Side | None]], list[str]]:
    """The results to compare on each suite, and a note for each suite that is left out.

    With no `suites`, it takes all of the baseline's. The baseline has one result on a suite, except that
    `previous` may add earlier ones from its chain of passes. The candidate is None where it was not run.
    """
    old, new = _paired_by_suite(db, store, baseline, candidate, gating)
    scored = [suite for suite, sides in old.items() if sides[0].valid_cells]
    chosen = sorted(set(suites or scored))
    if not scored:
        raise InputError(f"The baseline {baseline!r} has no valid cell. The table `validations` says why.")
    for suite in chosen:
        if suite not in scored:
            raise InputError(
                f"The baseline {baseline!r} has no scores on {suite!r}.{suggestion(suite, scored)}"
            )
    if not new.keys() & chosen:
        raise InputError(f"The candidate {candidate!r} was not run on {' or '.join(chosen)}.")
    snapshots = {new[suite].snapshot: suite for suite in chosen if suite in new}
    if gating and len(snapshots) > 1:  # or an old success on one suite would pass for the new model
        each = " and ".join(f"{snapshot!r} on {suite}" for snapshot, suite in snapshots.items())
        raise InputError(
            f"The newest results of {candidate!r} are of different snapshots: {each}. "
            "Name one as MODEL@SNAPSHOT, or choose a suite with --suite."
        )
    left_out = [] if suites else sorted(new.keys() - scored)
    notes = [f"The baseline has no scores on {suite}, so it is left out." for suite in left_out]
    return [(old[suite], new.get(suite)) for suite in chosen], notes


def _paired_by_suite(
    db: duckdb.DuckDBPyConnection, store: Store, baseline: str, candidate: str, gating: bool
) -> tuple[dict[str, list[Side]], dict[str, Side]]:
    """The baseline's and the candidate's results, each by suite.

    Where a side names an arm, the suites go by their names without one.
    """
    if baseline == PREVIOUS and not find_named(stored_names(db), baseline):
        new, _ = results_of(db, candidate, "candidate")
        found = {suite: _before(db, store, side) for suite, side in new.items()}
        if not any(found.values()):
            raise InputError(
                f"{candidate!r} has no previous result that is complete, sound and passed its gate."
            )
        return {suite: sides for suite, sides in found.items() if sides}, new
    old, old_arm = results_of(db, baseline, "baseline", gating=gating)
    new, new_arm = results_of(db, candidate, "candidate")
    if old_arm or new_arm:
        with_arm = {plain_suite(side.suite, side.arm) for side in (new if new_arm else old).values()}
        old, new = _one_arm(old, old_arm, with_arm, baseline), _one_arm(new, new_arm, with_arm, candidate)
    return {suite: [side] for suite, side in old.items()}, new


def _before(db: duckdb.DuckDBPyConnection, store: Store, side: Side) -> list[Side]:
    cells = cells_of(store, side.result_id, selected=True)
    extent = Extent(cells, side.example_limit, last_turn_of(db, side.result_id))
    return previous_results(db, store, side.model, side.suite, extent, side.started_at)


def _one_arm(sides: dict[str, Side], arm: str | None, suites: set[str], name: str) -> dict[str, Side]:
    found = {plain_suite(side.suite, arm): side for side in sides.values() if side.arm == arm}
    if not arm and not found.keys() & suites and (arms := sorted({s.arm for s in sides.values() if s.arm})):
        raise InputError(f"Say which arm of {name!r} is meant: {', '.join(f'{name}+{arm}' for arm in arms)}.")
    return found if arm else {suite: side for suite, side in found.items() if suite in suites}


def compare_runs(store: str, old_run_id: str, new_run_id: str) -> list[SuiteComparison]:
    """Compare each result of a run with that of the same model and suite in an earlier run."""
    with connect(store) as db:
        query = "FROM history.runs WHERE run_id IN ? AND valid_cells > 0 ORDER BY result_id"
        sides = sides_of(db, records(db, query, [[old_run_id, new_run_id]]))
    old = {(side.model, side.suite): side for side in sides if side.run_id == old_run_id}
    pairs = ((old.get((side.model, side.suite)), side) for side in sides if side.run_id == new_run_id)
    return [
        compare_pair(open_store(store), first, second, None, in_a_run=True)
        for first, second in pairs
        if first
    ]


def compare_arms(store: str, run_id: str) -> list[SuiteComparison]:
    """Compare each arm of a run with the first arm of the same model and suite."""
    opened, firsts, found = open_store(store), {}, []
    with connect(store) as db:
        runs = records(
            db, "FROM history.runs WHERE run_id = ? AND valid_cells > 0 ORDER BY result_id", [run_id]
        )
        sides = sides_of(db, runs)
    for side in sides:
        first = firsts.setdefault((side.model, plain_suite(side.suite, side.arm)), side)
        if first is not side:
            found.append(compare_pair(opened, first, side, None, in_a_run=True))
    return found
