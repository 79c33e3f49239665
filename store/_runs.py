"""Which runs a store holds, their files, and what each set out to do."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

from ..core import Json
from . import paths, schemas
from ._format_1 import upgraded
from ._format_2 import with_todays_description
from ._listings import FileInfo
from ._store import DamagedFile, Store

Files = dict[str, FileInfo]  # by path
log = logging.getLogger("heedbench")


@dataclass(frozen=True)
class StoredPlan:
    """What a run wrote as it started, in today's format."""

    results: list[Json]  # rows of RUNS
    cells: list[Json]  # rows of CELLS
    is_format_1: bool = False

    def cells_of(self, result_id: str) -> list[Json]:
        return [cell for cell in self.cells if cell["result_id"] == result_id]


def files_by_run(store: Store) -> dict[str, Files]:
    """Each run's files, other than its marts and its report, by run id. Only listings are read."""
    found: dict[str, Files] = defaultdict(dict)
    with ThreadPoolExecutor(1 if store.is_local else len(paths.RUN_FOLDERS)) as pool:
        for listing in pool.map(store.listing, paths.RUN_FOLDERS):
            for path, info in listing.items():
                if run_id := paths.run_of(path):
                    found[run_id][path] = info
    return dict(found)


def retracted_runs(store: Store) -> set[str]:
    return set(filter(None, map(paths.run_of, store.files(paths.RETRACTED))))


def read_plan(store: Store, run_id: str) -> StoredPlan:
    """Read a run's plan, in today's format. Raises DamagedFile if either of its files cannot be read."""
    results = store.read([paths.run(run_id)], schemas.RUNS).to_pylist(maps_as_pydicts="strict")
    plan = StoredPlan(results, store.read([paths.cells(run_id)], schemas.CELLS).to_pylist())
    if all(result["description"] for result in results):
        return replace(plan, results=list(map(with_todays_description, results)))
    results = [upgraded(store, result, plan.cells_of(result["result_id"])) for result in results]
    return StoredPlan(results, plan.cells, is_format_1=True)


def newest_tags(store: Store, files: Iterable[str]) -> dict[str, str] | None:
    """The tags that were last set on the run with these files, or None if it has those it started with."""
    for path in sorted((path for path in files if path.startswith(paths.TAGS)), reverse=True):
        with suppress(DamagedFile):
            return dict(store.read([path], schemas.TAGS)["tags"][0].as_py())
    return None


def stored_plans(store: Store) -> Iterator[StoredPlan]:
    """The plans of the runs that are not retracted, oldest first. A damaged one is skipped with a warning."""
    run_ids = set(filter(None, map(paths.run_of, store.files(paths.RUNS)))) - retracted_runs(store)
    tagged = store.files(paths.TAGS)
    for run_id in sorted(run_ids):
        try:
            plan, tags = (
                read_plan(store, run_id),
                newest_tags(store, (p for p in tagged if paths.run_of(p) == run_id)),
            )
            yield (
                plan
                if tags is None
                else replace(plan, results=[row | {"tags": tags} for row in plan.results])
            )
        except DamagedFile as damage:
            log.warning(f"{damage} The run {run_id} is left out until the file is restored.")
