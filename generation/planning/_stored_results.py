"""The results in a store that may still be used."""

import logging

from ...core import Json
from ...store import Store, results_on_retracted_replies, stored_plans

log = logging.getLogger("heedbench")


def stored_results(store: Store, *, warn: bool = True) -> list[tuple[Json, list[Json]]]:
    """Each result's row of RUNS and its cells, oldest first, but none that rests on retracted replies."""
    every = [(run, plan.cells_of(run["result_id"])) for plan in stored_plans(store) for run in plan.results]
    retracted = results_on_retracted_replies(store)
    kept = [(run, cells) for run, cells in every if run["result_id"] not in retracted]
    if warn and len(kept) < len(every):
        log.warning(f"Results that rest on retracted replies, and are left out: {len(every) - len(kept):,}.")
    return sorted(kept, key=lambda pair: pair[0]["started_at"])
