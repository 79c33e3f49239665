"""Which runs have changed since a build was made. Only listings are read."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import duckdb

from ..core import digest
from ..store import Files, Store, files_by_run, paths
from ._stored_marts import StoredMarts


@dataclass(frozen=True)
class StoredRun:
    files: Files
    marts: Files
    retracted: Mapping[str, Files]  # the store's retracted runs, on whose replies it may rest
    labels: list[str]  # the store's files of labels, if the run had a judge

    @property
    def stamps(self) -> tuple[str, str]:
        """Two hashes: one of the run's files and the store's retractions and labels, and one of its marts."""
        return digest([self.files, sorted(self.retracted), *self.labels]), digest(self.marts)


def stored_runs(store: Store) -> dict[str, StoredRun]:
    """The runs that belong in the tables, by id.

    It leaves out retracted runs, and those that have only replies: searches, and runs that were purged
    or have no plan yet.
    """
    with ThreadPoolExecutor(1) as pool:  # on S3, each listing waits for the server
        listing_marts = pool.submit(StoredMarts(store).files_by_run)
        runs, marts = files_by_run(store), listing_marts.result()
    retracted = {run_id: files for run_id, files in runs.items() if paths.retracted(run_id) in files}
    labels = sorted(path for files in runs.values() for path in files if path.startswith(paths.LABELS))
    judged = {run_id for run_id, files in runs.items() if any(p.startswith("judgements") for p in files)}
    return {
        run_id: StoredRun(files, marts[run_id], retracted, labels if run_id in judged else [])
        for run_id, files in runs.items()
        if run_id not in retracted
        and not all(
            path == paths.cells(run_id) or path.startswith((paths.GENERATIONS, paths.TOOL_RESULTS))
            for path in files
        )
    }


def changed_runs(runs: dict[str, StoredRun], build: duckdb.DuckDBPyConnection) -> list[str]:
    """The ids of the runs whose files, or whose store's retracted runs, differ from what the build holds."""
    rows = build.execute("SELECT run_id, files_stamp, marts_stamp FROM internal.held_runs").fetchall()
    held = {run_id: tuple(stamps) for run_id, *stamps in rows}
    now = {run_id: run.stamps for run_id, run in runs.items()}
    return sorted(run_id for run_id in held | now if held.get(run_id) != now.get(run_id))
