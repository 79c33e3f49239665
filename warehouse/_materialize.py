"""Making a run's marts from what it stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from ..core import Description, Json
from ..store import Files, Store, StoredPlan, files_by_run, paths, read_plan, schemas
from ._inputs import Inputs, read_inputs, register
from ._sql import MART_FOLDERS, create, in_order, names_in, scratch
from ._stored_marts import Marts, StoredMarts

BYTES_AT_ONCE = 2**21  # of answers in one pass of the SQL: small results share one, and large ones go alone
LARGE_INPUT_BYTES = 2**26
SMALLEST_MEMORY_LIMIT = 2**28
_empty: Marts = {}  # each mart that this process has made, without its rows


@dataclass(frozen=True)
class ResultTables:
    """The marts of one result, made while its run goes on."""

    result_id: str
    parts: list[str]  # the files of replies that it had bought by then
    marts: Marts


def tabulate(store: Store, run_id: str, result_id: str) -> ResultTables:
    plan = read_plan(store, run_id)
    results = [result for result in plan.results if result["result_id"] == result_id]
    parts = parts_bought(store.listing(paths.GENERATIONS), results)
    return ResultTables(result_id, parts, marts_from(read_inputs(store, results, plan.cells, parts)))


def materialize(store: Store, run_id: str, ready: Sequence[ResultTables] = ()) -> None:
    """Store a run's marts, and then the mark that it has finished."""
    files = files_by_run(store)[run_id]
    StoredMarts(store).save(run_id, files, marts_of_run(store, read_plan(store, run_id), files, ready))
    store.write(paths.finished(run_id), pa.table([[datetime.now(UTC)]], schema=schemas.MOMENTS))


def marts_of_run(store: Store, plan: StoredPlan, files: Files, ready: Sequence[ResultTables] = ()) -> Marts:
    """All of a run's marts. Those in `ready` are taken as they are, unless more replies have come since."""
    made = {tables.result_id: tables for tables in ready}
    pieces, remaining = [], []
    for result in plan.results:
        tables = made.get(result["result_id"])
        if tables and tables.parts == parts_bought(files, [result]):
            pieces.append(tables.marts)
        else:
            remaining.append(result)
    for results in _in_batches(remaining, files):
        pieces.append(marts_from(read_inputs(store, results, plan.cells, parts_bought(files, results))))
    marts = {name: pa.concat_tables(piece[name] for piece in pieces) for name in names_in("marts")}
    _note_columns(marts)  # another process may have made them all
    return marts


def marts_from(inputs: Inputs, names: Iterable[str] | None = None, *, finished: bool = True) -> Marts:
    """The named marts, or all of them, of the results in these inputs."""
    names = list(names_in("marts") if names is None else names)
    results = inputs["runs"].to_pylist() if "runs" in inputs else []
    has_chats = any(Description.from_json(row["description"]).layout.has_chat_tables for row in results)
    # With no chats, their marts are empty, and making them again would only take time.
    needed = [name for name in names if has_chats or name not in _empty or not _is_about_chats(name)]
    with TemporaryDirectory() as folder, scratch() as db:
        db.execute("SET VARIABLE finished = ?", [finished])
        register(db, inputs)
        if (size := sum(table.nbytes for table in inputs.values())) > LARGE_INPUT_BYTES:
            _create_in_little_memory(db, needed, max(SMALLEST_MEMORY_LIMIT, 2 * size), folder)
        create(db, needed)
        made = {name: db.table(name).to_arrow_table() for name in needed}
    _note_columns(made)
    return {name: made[name] if name in made else _empty[name] for name in names}


def _note_columns(marts: Marts) -> None:
    _empty.update({name: table.schema.empty_table() for name, table in marts.items() if name not in _empty})


def _create_in_little_memory(
    db: duckdb.DuckDBPyConnection, names: list[str], limit: int, folder: str
) -> None:
    """Create the tables within a memory limit, spilling to `folder`.

    They would take seven times the memory of their inputs. A query that cannot do within the limit is left,
    with those after it, for the caller to run without one.
    """
    db.execute("SET temp_directory = ?", [folder])
    db.execute("SET memory_limit = ?", [f"{limit} bytes"])
    try:
        create(db, names)
    except duckdb.OutOfMemoryException:
        db.execute("RESET memory_limit")


def empty_marts() -> Marts:
    """Every mart with its columns and no rows."""
    return dict(_empty) if len(_empty) == len(names_in("marts")) else marts_from({})


def parts_bought(files: Iterable[str], results: list[Json]) -> list[str]:
    """The files of replies that these results paid for, their judges' included."""
    ids = {result["result_id"] for result in results}
    parts = (path for path in files if path.startswith(paths.GENERATIONS) and paths.run_of(path))
    return sorted(path for path in parts if paths.result_of(path) in ids)


@cache
def _is_about_chats(mart: str) -> bool:
    return any(name.startswith("stg_chat_") for _, name in in_order([mart], MART_FOLDERS))


def _in_batches(results: list[Json], files: Files) -> Iterator[list[Json]]:
    batch, size = [], 0
    for result in results:
        batch.append(result)
        folder = paths.answers(result["result_id"])
        size += sum(info.size for path, info in files.items() if path.startswith(folder))
        if size >= BYTES_AT_ONCE or result is results[-1]:
            yield batch
            batch, size = [], 0
