"""Opening the derived DuckDB file, after refreshing it if the store has changed.

Each build is a new file. DuckDB cannot write to a file that has a reader, and within one process it would
hand a second connection the first one's database if the name were the same.
"""

import logging
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

import duckdb
from filelock import FileLock

from ..core import digest, load_config, whole_or_absent
from ..store import Store, StoreError, open_store
from ._build import bring_up_to_date, lay_out
from ._changes import StoredRun, changed_runs, stored_runs
from ._remote import RemoteFiles
from ._sql import HERE, OFFLINE, published_files, sql_hash
from ._stored_marts import folder_in_cache

CURRENT = "current.duckdb"
# The folder may be the user's own too, so only files with these names are ever removed.
BUILD_FILES = re.compile(r"[0-9a-f]{16}-\d{19}\.duckdb|\d{19}\.draft(\.wal)?")


def connect(store: str | Path | None = None) -> duckdb.DuckDBPyConnection:
    """A read-only DuckDB connection to the tables of a store, as they are now.

    `store` is a folder or an s3:// address. The default is the store of ./heedbench.toml, or else
    ./heedbench-store. Connect again to see runs that end later.
    """
    opened = open_store(location(store))
    folder, layout = builds_folder(opened), _layout(opened)
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(_open_newest, folder, layout)
        runs, db = stored_runs(opened), opening.result()
    if db is None or changed_runs(runs, db):
        if db is not None:
            db.close()
        try:
            db, runs = _refresh(opened, folder, layout)
        except (OSError, duckdb.IOException) as error:
            raise StoreError(f"The tables of {opened.url} cannot be built in {folder}: {error}") from None
    if not opened.is_local:
        with suppress(duckdb.InvalidInputException):  # an earlier connection to this build has done it
            files = {path: info for run in runs.values() for path, info in run.files.items()}
            db.register_filesystem(RemoteFiles(opened, files))
    db.execute("SET enable_progress_bar = false")  # it would print among the results
    for (damage,) in db.execute(
        "SELECT min(damage) FROM internal.files WHERE damage <> '' GROUP BY run_id"
    ).fetchall():
        _warn_once(damage)
    return db


def location(store: str | Path | None) -> str | Path:
    return store or load_config(None).store_or(None)


def builds_folder(store: Store) -> Path:
    in_store = Path(store.root, "warehouse")
    writable = store.is_local and os.access(in_store if in_store.exists() else store.root, os.W_OK)
    if writable and "?" not in store.root:  # DuckDB takes a ? in a database's path for a URL's query
        return in_store
    return folder_in_cache(store)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("heedbench").warning(message)


def _layout(store: Store) -> str:
    """A hash of all that a build depends on except the runs.

    It covers the store's path, which the views hold.
    """
    sources = [
        *sorted(HERE.rglob("*.sql")),
        HERE / "_build.py",
        HERE.parent / "store/_retracted.py",
        HERE / "_labels.py",
        *sorted(HERE.parent.glob("labels/*.py")),
        *map(Path, published_files()),
    ]
    texts = [path.read_text("utf-8") for path in sources]
    return digest([store.url, duckdb.__version__, sql_hash(), texts])[:16]


def _newest(folder: Path, layout: str) -> Path | None:
    return max(
        (path for path in folder.glob(f"{layout}-*") if BUILD_FILES.fullmatch(path.name)), default=None
    )


def _open_newest(folder: Path, layout: str) -> duckdb.DuckDBPyConnection | None:
    """Open the newest build, to read.

    None if there is no build, or it is damaged, or a builder has just removed it.
    """
    if path := _newest(folder, layout):
        with suppress(duckdb.Error):
            return duckdb.connect(path, read_only=True, config=OFFLINE)
    return None


def _refresh(
    store: Store, folder: Path, layout: str
) -> tuple[duckdb.DuckDBPyConnection, dict[str, StoredRun]]:
    """Make a new build from the newest, or from nothing, and open it."""
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".heedbench.lock"):
        previous, newest, runs = _open_newest(folder, layout), _newest(folder, layout), stored_runs(store)
        partial = folder / f"{time.time_ns()}.draft"
        if previous is not None and newest is not None:
            if not changed_runs(runs, previous):  # another builder came first
                return previous, runs
            previous.close()
            shutil.copyfile(newest, partial)
        with duckdb.connect(partial, config={**OFFLINE, "storage_compatibility_version": "v1.0.0"}) as db:
            db.execute("SET enable_progress_bar = false; BEGIN")
            if previous is None:
                lay_out(db)
            bring_up_to_date(db, store, runs)
            db.commit()
        build = partial.rename(folder / f"{layout}-{partial.stem}.duckdb")
        _copy_as_current(build)
        for leftover in folder.iterdir():
            if leftover != build and BUILD_FILES.fullmatch(leftover.name):
                with suppress(OSError):  # Windows keeps a file that has a reader
                    leftover.unlink()
        return duckdb.connect(build, read_only=True, config=OFFLINE), runs


def _copy_as_current(build: Path) -> None:
    """Copy a build to current.duckdb.

    BI tools need a path that does not change. A file of that name which is not ours is left alone.
    """
    current, ours = build.with_name(CURRENT), build.with_name(f".{CURRENT}.heedbench")
    if current.exists() and not ours.exists():
        _warn_once(f"{current} is not heedbench's, so the tables are not copied there.")
        return
    ours.touch()
    with whole_or_absent(current) as partial:
        shutil.copyfile(build, partial)
