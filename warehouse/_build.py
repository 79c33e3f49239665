"""Filling the DuckDB file: copies of the small marts, and views over the large files."""

import glob
from collections import defaultdict
from dataclasses import replace

import duckdb
import pyarrow as pa

from ..store import RetractedReplies, Store, schemas
from ._changes import StoredRun, changed_runs
from ._materialize import empty_marts
from ._run_tables import LARGE, RECORD, tables_of, with_run_id
from ._sql import in_order, names_in, published_files, sql
from ._stored_marts import StoredMarts

INTERNAL = ("cluster_errors", "descriptions", "files")
# The small marts, and the findings, are copied to these tables.
COPIES = {
    name: f"{'internal' if name in INTERNAL else 'history'}.{name}"
    for name in names_in("marts")
    if name not in LARGE
} | {"findings": "internal.findings"}
PUBLIC = [name for name, table in COPIES.items() if table.startswith("history.")] + names_in("views")
# The other tables show current results in `main`, and every result in `history`.
UNFILTERED = {"runs", "usage", "validations", "replies", "judge_agreement", "drift", "published"}


def lay_out(db: duckdb.DuckDBPyConnection) -> None:
    """Create every table and view, with no rows."""
    db.execute(sql("shared_macros"))
    db.execute(sql("catalog/schemas"))
    db.execute(sql("catalog/published"), {"files": list(map(glob.escape, published_files()))})
    empty = empty_marts() | {kind: schema.empty_table() for kind, schema in RECORD.items()}
    empty["findings"] = with_run_id(schemas.FINDINGS.empty_table(), "")
    for name, table in COPIES.items():
        db.from_arrow(empty[name]).create(table)
    for kind in (*LARGE, *RECORD):
        db.from_arrow(empty[kind]).select("*, '' AS filename").create(f"internal.no_{kind}")
    _mark_current(db)
    _point_at_files(db)
    db.execute(sql("catalog/setting_scores"))
    for _, name in in_order(names_in("views"), ["views"]):
        db.execute(f"CREATE VIEW history.{name} AS\n{sql(f'views/{name}')}")
    for name in PUBLIC:
        current = "WHERE list_contains(internal.current_results(), result_id)"
        db.execute(f"CREATE VIEW main.{name} AS FROM history.{name} {'' if name in UNFILTERED else current}")


def bring_up_to_date(db: duckdb.DuckDBPyConnection, store: Store, runs: dict[str, StoredRun]) -> None:
    """Replace the rows of the runs that have changed. No other run is read."""
    changed = changed_runs(runs, db)
    held = dict(
        db.execute("SELECT run_id, files FROM internal.held_runs WHERE run_id IN ?", [changed]).fetchall()
    )
    for table in ["internal.held_runs", "internal.left_out", *COPIES.values()] if held else ():
        db.execute(f"DELETE FROM {table} WHERE run_id IN ?", [list(held)])
    added, tables = {run_id: runs[run_id].files for run_id in changed if run_id in runs}, defaultdict(list)
    for run_id, files in added.items():
        rewritten = any(
            files[path].version != version for path, version in held.get(run_id, {}).items() if path in files
        )
        for name, table in tables_of(store, run_id, files, rewritten).items():
            tables[name].append(table)
    for name, found in tables.items():
        db.register("new_rows", pa.concat_tables(found, promote_options="default"))
        db.execute(f"INSERT INTO {COPIES[name]} BY NAME FROM new_rows")
    _leave_out_results(db, store, runs, list(added))
    marts = StoredMarts(store).files_by_run()  # some may just have been made
    for run_id, files in added.items():
        versions = {path: info.version for path, info in files.items()}
        row = [
            run_id,
            *replace(runs[run_id], marts=marts[run_id]).stamps,
            list(versions),
            list(versions.values()),
        ]
        db.execute("INSERT INTO internal.held_runs VALUES (?, ?, ?, map(?, ?))", row)
    _mark_current(db)
    _point_at_files(db)


def _leave_out_results(
    db: duckdb.DuckDBPyConnection, store: Store, runs: dict[str, StoredRun], added: list[str]
) -> None:
    """Delete the rows of those results of the added runs that rest on retracted replies."""
    if not (added and (retracted := runs[added[0]].retracted)):
        return
    replies = RetractedReplies(store, {**retracted, **{run_id: run.files for run_id, run in runs.items()}})
    for run_id in added:
        db.execute(
            "INSERT INTO internal.left_out SELECT ?, unnest(?)", [run_id, list(replies.taken_by(run_id))]
        )
    for table in COPIES.values():
        if "result_id" in db.table(table).columns:
            db.execute(f"DELETE FROM {table} WHERE result_id IN (SELECT result_id FROM internal.left_out)")


def _mark_current(db: duckdb.DuckDBPyConnection) -> None:
    """Set `is_current`, and list those results in a macro.

    Unlike a subquery, a constant list lets DuckDB skip the files of older results.
    """
    db.execute(sql("catalog/mark_current"))
    rows = db.execute("SELECT result_id FROM history.runs WHERE is_current").fetchall()
    current = duckdb.ConstantExpression([result_id for (result_id,) in rows])
    db.execute(f"CREATE OR REPLACE MACRO internal.current_results() AS {current}::VARCHAR[]")


def _point_at_files(db: duckdb.DuckDBPyConnection) -> None:
    """Name each view's files one by one, which leaves out strays and damaged ones.

    The macro holds the query as text, so that no file is opened until someone reads the view.
    """
    literal = duckdb.ConstantExpression
    queries = {kind: [f"FROM internal.no_{kind}"] for kind in (*LARGE, *RECORD)}
    left_out = [result_id for (result_id,) in db.sql("SELECT result_id FROM internal.left_out").fetchall()]
    for kind, files in db.execute(sql("catalog/sound_files")).fetchall():
        query = f"FROM read_parquet({literal(files)}, filename = true, hive_partitioning = false)"
        if left_out and kind in LARGE:  # the views of the record lose them in their join with `runs`
            query += f" WHERE NOT list_contains({literal(left_out)}, result_id)"
        queries[kind].append(query)
    for kind, parts in queries.items():
        query = literal(" UNION ALL BY NAME ".join(parts))
        db.execute(f"CREATE OR REPLACE MACRO internal.{kind}_files() AS {query}")
