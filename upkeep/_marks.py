"""The small files that retract a run, or replace its tags. Nothing that the run wrote is changed."""

import time
from datetime import UTC, datetime

import pyarrow as pa

from ..store import Store, paths, schemas
from ._inventory import Inventory


def retract(store: Store, run_id: str) -> None:
    if not store.exists(paths.retracted(run_id)):
        store.write(paths.retracted(run_id), pa.table([[datetime.now(UTC)]], schema=schemas.MOMENTS))


def restore(store: Store, run_id: str) -> None:
    store.delete(paths.retracted(run_id))


def set_tags(inventory: Inventory, run_id: str, tags: dict[str, str]) -> None:
    # The newest file counts, and another machine's clock may have been ahead.
    earlier = [int(path.removesuffix(".parquet")[-19:]) for path in inventory.files_in(run_id, "tags")]
    moment = max(time.time_ns(), max(earlier, default=0) + 1)
    inventory.store.write(paths.tags(run_id, moment), pa.Table.from_pylist([{"tags": tags}], schemas.TAGS))


def runs_tagged_alike(inventory: Inventory, run_id: str, tags: dict[str, str]) -> dict[str, dict[str, str]]:
    """The other runs that `MODEL@KEY=VALUE` could mean in place of this one, each with its matching tags."""
    tested = {id_: {(r["model"], r["suite"]) for r in plan.results} for id_, plan in inventory.plans.items()}
    others = [other for other in tested if other != run_id and tested[other] & tested[run_id]]
    return {other: dict(same) for other in others if (same := inventory.tags(other).items() & tags.items())}
