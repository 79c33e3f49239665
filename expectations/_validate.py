"""Running the expectation suites, and storing each expectation's outcome in each cell."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from operator import itemgetter
from typing import Any

import great_expectations as gx
import pandas as pd
import pyarrow as pa
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from tqdm import tqdm

from ..core import Json
from ..store import Store, paths, read_plan, schemas
from ._frame import frames
from ._suites import expectation_suites

# A stored error ends in the advice that fits it.
_ALLOW_THEM = "--allow-unanswered lets them score 0."
_CELL_AND_EXPECTATION = itemgetter("task", "setting", "variant", "expectation")


def validate_results(store: Store, run_id: str, result_ids: list[str]) -> list[str]:
    """Validate these results, store each outcome, and return the names of the expectations that failed.

    Not for several threads at once: a shared context silently gives wrong verdicts.
    """
    plan, failed = read_plan(store, run_id), set()
    runs = {row["result_id"]: row for row in plan.results if row["result_id"] in result_ids}
    alike = defaultdict(list)  # the cells of which the same is expected
    for cell in plan.cells:
        if cell["examples_hash"] and (run := runs.get(cell["result_id"])):
            alike[run["samples"], run["allow_unanswered"]].append(cell)
    by_result: dict[str, dict[tuple[str, ...], Json]] = defaultdict(dict)
    for (samples, allow_unanswered), cells in alike.items():
        for held, frame in frames(store, cells, samples):
            for outcome in _outcomes(frame, held, expectation_suites(samples, allow_unanswered)):
                # A cell that is stored in many groups fails if it fails in any.
                outcomes, key = by_result[outcome["result_id"]], _CELL_AND_EXPECTATION(outcome)
                if key not in outcomes or outcomes[key]["success"]:
                    outcomes[key] = outcome
                failed |= set() if outcome["success"] else {outcome["expectation"]}
    for result_id, outcomes in by_result.items():
        table = pa.Table.from_pylist(list(outcomes.values()), schemas.VALIDATIONS)
        store.write(paths.validations(result_id), table)
    return sorted(failed)


def _outcomes(frame: pd.DataFrame, cells: list[Json], suites: list[gx.ExpectationSuite]) -> Iterator[Json]:
    batch = _batch_definition().get_batch({"dataframe": frame})
    for suite in suites:
        results = batch.validate(suite, result_format="BOOLEAN_ONLY").results
        passed = {result.expectation_config.meta["name"] for result in results if result.success}
        for expectation in suite.expectations:
            name, wording = _meta(expectation)
            failed = set() if name in passed else _failed_cells(frame, expectation)
            for cell in cells:
                place = "{result_id}/{task}/{setting}/{variant}".format_map(cell)
                message = _message(wording, frame.loc[frame["cell"] == place]) if place in failed else None
                yield cell | {"expectation": name, "success": not message, "message": message}


def _meta(expectation: Any) -> tuple[str, str]:
    return expectation.meta["name"], expectation.meta["message"]


@cache
def _batch_definition() -> Any:
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a process that is killed would leak
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    asset = context.data_sources.add_pandas("heedbench").add_dataframe_asset("result")
    return asset.add_batch_definition_whole_dataframe("whole")


def _failed_cells(frame: pd.DataFrame, expectation: Any) -> set[str]:
    failed: set[str] = set()
    # The list of unexpected rows may be cut short, so a cell passes only as part of a frame that passes.
    while len(rest := frame.loc[~frame["cell"].isin(list(failed)), ["cell", expectation.column]]):
        batch = _batch_definition().get_batch({"dataframe": rest})
        outcome = batch.validate(expectation, result_format="COMPLETE")
        if outcome.success:
            break
        failed |= set(rest.loc[outcome.result["unexpected_index_list"], "cell"]) or set(rest["cell"])
    return failed


def _message(wording: str, rows: pd.DataFrame) -> str:
    causes = rows.loc[rows["unanswered"], "error"].dropna().mode()
    details = {
        "served": ", ".join(sorted(set(rows["served_model"].dropna()))),
        "unanswered": f"{rows['unanswered'].sum():,} of {len(rows):,}",
        "cause": (f"{causes.iloc[0].rstrip('.')}. " if len(causes) else "") + _ALLOW_THEM,
        "checker_error": next(iter(rows["checker_error"].dropna()), "").rstrip("."),
    }
    return wording.format(**details)
