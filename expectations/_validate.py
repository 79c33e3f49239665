"""Running the rules through Great Expectations, and storing a verdict on each for each cell."""

import threading
from functools import cache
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

from ..store import Store, paths, schemas
from ._frame import result_frame
from ._rules import Rule, rules


def validate_result(store: Store, run_id: str, result_id: str) -> None:
    """Not for several threads at once: a shared context silently gives wrong verdicts."""
    (run,) = (
        r for r in store.read([paths.run(run_id)], schemas.RUNS).to_pylist() if r["result_id"] == result_id
    )
    cells = store.read([paths.cells(run_id)], schemas.CELLS).to_pylist()
    cells = [cell for cell in cells if cell["result_id"] == result_id and cell["examples_hash"]]
    frame = result_frame(store, run, {cell["examples_hash"] for cell in cells})
    rows_of = dict(list(frame.groupby("cell")))
    verdicts = []
    for rule in rules(run["samples"], run["allow_unanswered"]):
        failed = _failed_cells(frame, rule)
        for cell in cells:
            name = f"{cell['task']}/{cell['setting']}/{cell['variant']}"
            message = _message(rule, rows_of[name]) if name in failed else None
            verdicts.append(
                cell | {"expectation": rule.name, "success": name not in failed, "message": message}
            )
    store.write(paths.validations(result_id), pa.Table.from_pylist(verdicts, schemas.VALIDATIONS))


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


def _failed_cells(frame: pd.DataFrame, rule: Rule) -> set[str]:
    expectation = getattr(gx.expectations, rule.expectation)(**rule.arguments, catch_exceptions=False)
    failed: set[str] = set()
    # The list of unexpected rows may be cut short, so a cell passes only as part of a frame that passes.
    while len(rest := frame.loc[~frame["cell"].isin(list(failed)), ["cell", rule.arguments["column"]]]):
        batch = _batch_definition().get_batch({"dataframe": rest})
        outcome = batch.validate(expectation, result_format="COMPLETE")
        if outcome.success:
            break
        failed |= set(rest.loc[outcome.result["unexpected_index_list"], "cell"]) or set(rest["cell"])
    return failed


def _message(rule: Rule, rows: pd.DataFrame) -> str:
    causes = rows.loc[rows["unanswered"], "error"].dropna().mode()
    details = {
        "served": ", ".join(sorted(set(rows["served_model"].dropna()))),
        "unanswered": f"{rows['unanswered'].sum():,} of {len(rows):,}",
        "cause": causes.iloc[0].rstrip(".") + "." if len(causes) else "",
    }
    return f"{rule.problem}. {rule.advice}".format(**details)
