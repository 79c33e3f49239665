"""Adding a model to an empty store and to one of 50, on disk and on S3; and how quickly commands start.

The 50 are copies of one whole IHEval run, under other names.
"""

import os
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from timing import HEEDBENCH, IHEVAL, bench, timed, timed_run

from heedbench.store import open_store, parquet_bytes
from heedbench.warehouse import connect
from support.model_server import model_server
from support.s3 import s3_server
from support.scripts import replaying_parity


def copy_run(folder, stores, number):
    (run,) = pq.read_table(folder / "runs").to_pylist()
    run_id, source = run["run_id"], run["source"]
    names = {run_id: f"{run_id[:-6]}{number:06x}", source: f"{number:024x}"}

    def renamed(text):
        return text.replace(run_id, names[run_id]).replace(source, names[source])

    for file in folder.rglob("*.parquet"):
        path, table = str(file.relative_to(folder)), pq.ParquetFile(file).read()
        for index, name in enumerate(table.column_names):
            if name in ("run_id", "result_id", "bought_by"):
                table = table.set_column(
                    index, name, pc.replace_substring(table[name], run_id, names[run_id])
                )
            elif name in ("model", "source"):
                table = table.set_column(index, name, pa.repeat(names[source], len(table)))
        if renamed(path) != path or number == 0:
            content = parquet_bytes(table)
            for store in stores:
                store.write_bytes(renamed(path), content)


with bench() as (folder, env), s3_server(folder / "s3") as s3:
    os.environ.update(s3.env)
    places = {"disk": (folder / "empty", folder / "full"), "S3": ("s3://evals/empty", "s3://evals/full")}
    with model_server(replaying_parity(), keep_bodies=False) as server:
        empty = {name: timed_run(server, stores[0], env, *IHEVAL).seconds for name, stores in places.items()}
        full_stores = [open_store(stores[1], create=True) for stores in places.values()]
        for number in range(50):
            copy_run(folder / "empty", full_stores, number)
        for name, (_, store) in places.items():
            with connect(store) as db:
                assert db.sql("SELECT count(DISTINCT model) FROM cell_scores").fetchall() == [(50,)]
            full = timed_run(server, store, env, *IHEVAL).seconds
            print(f"{name}: {empty[name]:.1f} s empty, {full:.1f} s with 50, {full / empty[name]:.2f} times")
    sql = ["sql", "SELECT model, conflict FROM aligned_vs_conflict WHERE task = 'overall'", "--store"]
    commands = {"--help": ["--help"]} | {f"sql, {name}": [*sql, stores[1]] for name, stores in places.items()}
    for name, command in commands.items():
        print(f"{name}: {median(timed([HEEDBENCH, *command]).seconds for _ in range(5)):.2f} s")
