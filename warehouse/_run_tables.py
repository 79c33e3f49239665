"""One run's rows for a build: from its stored marts, or else from its record."""

import glob
from collections.abc import Iterable
from contextlib import suppress

import pyarrow as pa

from ..core import Json
from ..store import (
    DamagedFile,
    Files,
    Store,
    StoredPlan,
    files_by_run,
    newest_tags,
    paths,
    read_plan,
    schemas,
)
from ._inputs import label_inputs, read_inputs
from ._materialize import marts_from, marts_of_run, parts_bought
from ._remote import REMOTE_ROOT
from ._sql import names_in
from ._stored_marts import Marts, StoredMarts

# These stay in Parquet: marts that have a view of the same name, and the record's own files.
LARGE = [name for name in names_in("marts") if name in names_in("views")]
RECORD = {"answers": schemas.ANSWERS, "chat_answers": schemas.ANSWERS, "generations": schemas.GENERATIONS}


def rows_of_run(location: str, run_id: str, names: Iterable[str]) -> dict[str, list[Json]]:
    """A finished run's rows of these marts, without waiting for the DuckDB file."""
    store = Store(location)
    tables = tables_of(store, run_id, files_by_run(store)[run_id], rewritten=False)
    return {name: tables[name].to_pylist(maps_as_pydicts="strict") for name in names}


def tables_of(store: Store, run_id: str, files: Files, rewritten: bool) -> Marts:
    """One run's rows of the copied marts. `rewritten` says that a file changed, perhaps at the same size."""
    try:
        plan = read_plan(store, run_id)
    except DamagedFile as damage:
        advice = f"The run {run_id} is left out until it is restored; its replies are still reused."
        return {"files": pa.Table.from_pylist([{"run_id": run_id, "damage": f"{damage} {advice}"}])}
    large = []
    if _has_finished(store, run_id, plan, files):
        stored = StoredMarts(store)
        place, marts = (not rewritten and stored.load(run_id, files, only_check=LARGE)) or (
            None,
            marts_of_run(store, plan, files),
        )
        place = place or stored.save(run_id, files, marts)
        large = [{"kind": name, "location": _location(place, stored.path(name, run_id))} for name in LARGE]
        marts = marts | _with_labels(store, plan, files)
    else:  # it was killed, or is still going: only its start and its spending show
        inputs = read_inputs(
            store, plan.results, plan.cells, parts_bought(files, plan.results), finished=False
        )
        marts = marts_from(inputs, ["runs", "usage", "descriptions", "files"], finished=False)
    read = [file | {"location": _location(store, file["path"])} for file in marts["files"].to_pylist()]
    read = [file for file in read if file["kind"] in RECORD or file["damage"]]
    rows = [dict.fromkeys(marts["files"].column_names) | file | {"run_id": run_id} for file in read + large]
    marts |= {
        "files": pa.Table.from_pylist(rows, marts["files"].schema),
        "runs": _with_verdicts(store, _retagged(store, marts["runs"], files), run_id, files),
        "findings": with_run_id(_if_sound(store, paths.findings(run_id), schemas.FINDINGS, files), run_id),
    }
    return {name: table for name, table in marts.items() if name not in LARGE}


def _with_labels(store: Store, plan: StoredPlan, files: Files) -> Marts:
    """Make the run's small marts again with its labels. Empty if no label concerns the run."""
    if not (labels := label_inputs(store, plan.results)):
        return {}
    inputs = read_inputs(store, plan.results, plan.cells, parts_bought(files, plan.results))
    return marts_from(inputs | labels, [name for name in names_in("marts") if name not in LARGE])


def _has_finished(store: Store, run_id: str, plan: StoredPlan, files: Files) -> bool:
    if paths.finished(run_id) in files or not plan.is_format_1:
        return paths.finished(run_id) in files
    # Format 1 had no mark but its marts, which a user may have deleted.
    validated = all(paths.validations(result["result_id"]) in files for result in plan.results)
    return validated or store.exists(paths.part(f"{paths.MARTS}/runs", run_id))


def _retagged(store: Store, runs: pa.Table, files: Files) -> pa.Table:
    if (tags := newest_tags(store, files)) is None:
        return runs
    index = runs.schema.get_field_index("tags")
    return runs.set_column(index, "tags", pa.array([tags] * len(runs), runs.schema.field(index).type))


def _with_verdicts(store: Store, runs: pa.Table, run_id: str, files: Files) -> pa.Table:
    gates = {
        row["result_id"]: row
        for row in _if_sound(store, paths.gate(run_id), schemas.GATES, files).to_pylist()
    }
    for column, stored in (("verdict", "verdict"), ("verdict_reason", "reason")):
        values = [gates.get(result_id, {}).get(stored) for result_id in runs["result_id"].to_pylist()]
        runs = runs.set_column(runs.schema.get_field_index(column), column, pa.array(values, pa.string()))
    return runs


def _if_sound(store: Store, path: str, schema: pa.Schema, files: Files) -> pa.Table:
    """The rows of a file that a run may lack. `heedbench store check` reports a damaged one."""
    with suppress(DamagedFile):
        if path in files:
            return store.read([path], schema)
    return schema.empty_table()


def with_run_id(table: pa.Table, run_id: str) -> pa.Table:
    return table.append_column("run_id", pa.array([run_id] * len(table), pa.string()))


def _location(store: Store, path: str) -> str:
    return glob.escape(f"{store.root}/{path}") if store.is_local else REMOTE_ROOT + path
