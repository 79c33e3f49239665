import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

from heedbench.core import InputError
from heedbench.store import Store, StoreError, open_store, paths
from heedbench.warehouse import _connect, connect, materialize
from support.results import Result, hierarchy, query, write_run
from support.s3 import s3_server


def models(db, table="aligned_vs_conflict"):
    return sorted(model for (model,) in db.execute(f"SELECT DISTINCT model FROM {table}").fetchall())


def builds(store):
    return list(Path(store.url).rglob("*-*.duckdb"))


def add(store, model, **options):
    return write_run(store, Result(hierarchy(), model), **options)


def test_an_empty_store_has_every_table_and_is_read_only(store):
    db = connect(store.url)
    tables = [name for (name,) in db.execute("SHOW TABLES").fetchall()]
    assert [name for name in tables if query(db, f"FROM {name}") + query(db, f"FROM history.{name}")] == [
        "published"
    ]
    with pytest.raises(duckdb.InvalidInputException, match="read-only"):
        db.execute("DELETE FROM history.runs")
    assert db.execute("SELECT current_setting('autoinstall_known_extensions')").fetchone() == (False,)


def test_there_must_be_a_store(tmp_path):
    with pytest.raises(InputError, match="no store"):
        connect(tmp_path)


def test_a_new_connection_reads_only_the_new_run_and_leaves_the_old_one_working(store, monkeypatch):
    old_run = add(store, "a")
    first = connect(store.url)
    add(store, "b")
    read, read_bytes = [], Store.read_bytes
    monkeypatch.setattr(Store, "read_bytes", lambda self, path: read.append(path) or read_bytes(self, path))
    second = connect(store.url)
    assert models(second) == models(second.cursor(), "responses") == ["a", "b"]
    assert models(first) == models(first, "history.scores") == ["a"]
    assert len(read) > 10
    assert not [path for path in read if old_run in path]
    assert len(builds(store)) == 1


def test_a_run_is_followed_from_its_start_to_its_end(store):
    run_id = add(store, "a", finish=False)
    [part] = Path(store.url, paths.GENERATIONS).rglob("*.parquet")
    hidden = part.rename(part.with_suffix(".later"))

    def state():
        return (
            connect(store.url)
            .execute("SELECT status, requests FROM runs JOIN usage USING (result_id)")
            .fetchall()
        )

    assert state() == [("unfinished", 0)]
    hidden.rename(part)
    assert state() == [("unfinished", 24)]
    materialize(store, run_id)
    assert state() == [("complete", 24)]


def test_a_run_counts_only_once_it_is_marked_as_finished(store, monkeypatch):
    add(store, "a")
    run_id, write = add(store, "b", finish=False), Store.write

    def fail_on_usage(self, path, table):
        if path.endswith(f"usage/{run_id}.parquet"):
            raise StoreError("disk full")
        write(self, path, table)

    monkeypatch.setattr(Store, "write", fail_on_usage)
    with pytest.raises(StoreError):
        materialize(store, run_id)
    assert models(connect(store.url), "history.scores") == ["a"]
    monkeypatch.undo()
    materialize(store, run_id)
    monkeypatch.setattr(Store, "write", fail_on_usage)  # whole marts are not written again
    assert models(connect(store.url), "history.scores") == ["a", "b"]


@pytest.mark.parametrize("name", ["model=o'k [1] \"*", "why?"])
def test_a_store_may_be_moved_to_any_path(store, tmp_path, name):
    add(store, "it's/../a")
    connect(store.url).close()
    moved = shutil.move(store.url, tmp_path / name)
    db = connect(moved)
    for table in ("runs", "scores", "responses", "replies"):
        assert models(db, table) == ["it's/../a"]


def test_the_build_is_made_again_if_damaged_or_out_of_date(store, tmp_path, monkeypatch):
    add(store, "a")
    connect(store.url).close()
    builds(store)[0].write_bytes(b"damaged" * 10_000)
    assert models(connect(store.url)) == ["a"]

    before, release = builds(store), tmp_path / "release" / "warehouse"
    for folder in ("warehouse", "labels", "store"):
        shutil.copytree(_connect.HERE.parent / folder, release.parent / folder)
    monkeypatch.setattr(_connect, "HERE", release)
    connect(store.url).close()
    assert builds(store) == before
    (release / "views/drift.sql").write_text("SELECT 1")
    connect(store.url).close()
    assert builds(store) != before


def test_processes_may_build_at_once_and_a_built_store_needs_no_heavy_import(store):
    add(store, "a")
    script = (
        "import sys; from heedbench.warehouse import connect;"
        "print(connect(sys.argv[1]).execute('SELECT count(started_at) FROM runs, responses').fetchone(),"
        "sys.modules.keys() & {'pandas', 'prefect', 'great_expectations'})"
    )

    def run(_):
        return subprocess.check_output([sys.executable, "-c", script, store.url], text=True)

    with ThreadPoolExecutor() as pool:
        assert all(output.startswith("(24,)") for output in pool.map(run, range(3)))
    assert run(None) == "(24,) set()\n"


def test_a_store_on_s3(tmp_path, monkeypatch):
    with s3_server(tmp_path / "s3") as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setenv("HEEDBENCH_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr("s3fs.S3FileSystem.cachable", False)  # an earlier instance has another address
        store = open_store("s3://evals/it's [a]=b", create=True)
        add(store, "a")
        first, again = connect(store.url), connect(store.url)
        run_id = add(store, "b")
        second = connect(store.url)
        for table in ("cell_scores", "scores", "responses", "replies"):
            assert (models(first, table), models(again, table), models(second, table)) == (
                ["a"],
                ["a"],
                ["a", "b"],
            )
        assert len(query(second, "FROM responses WHERE run_id = ?", run_id)) == 24
        assert len(list((tmp_path / "cache").rglob("*-*.duckdb"))) == 1
