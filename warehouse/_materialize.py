"""Writing a run's marts to the store."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from ..store import Store, paths
from ._sql import create, names_in, scratch

if TYPE_CHECKING:
    import pyarrow as pa


def materialize(store: Store, run_id: str) -> None:
    """Write each mart of a run from that run's files. Does nothing if the run already has its marts."""
    if store.exists(paths.mart("runs", run_id)):
        return
    marts = marts_of_run(store, run_id, names_in("marts"))

    def write(name: str) -> None:
        store.write(paths.mart(name, run_id), marts[name])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, marts.keys() - {"runs"}))
    write("runs")  # last: readers take it to mean that the others are there


def marts_of_run(store: Store, run_id: str, names: Collection[str]) -> "dict[str, pa.Table]":
    import pyarrow as pa  # late, as is _inputs, so that a query on a built store starts quickly

    from ._inputs import read_plans, read_purchases, read_results

    plans = read_plans(store, [run_id])
    pieces = []
    for result in plans["runs"].to_pylist():  # one at a time, so that memory holds one model's answers
        result_id, source = result["result_id"], result["source"]
        inputs = read_results(store, plans, [result_id]) | read_purchases(store, result_id, source)
        pieces.append(marts_from(inputs, names))
    pieces = pieces or [marts_from({}, names)]
    return {name: pa.concat_tables(piece[name] for piece in pieces) for name in names}


def marts_from(
    inputs: "dict[str, pa.Table]", names: Iterable[str] | None = None, *, finished: bool = True
) -> "dict[str, pa.Table]":
    """The named marts, or all of them, of the results in these inputs."""
    from ._inputs import register

    names = list(names or names_in("marts"))
    with scratch() as db:
        db.execute("SET VARIABLE finished = ?", [finished])
        register(db, inputs)
        create(db, names)
        return {name: db.table(name).to_arrow_table() for name in names}
