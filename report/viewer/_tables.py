"""The store's tables, kept up to date while the viewer runs."""

import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from threading import Lock

from duckdb import DuckDBPyConnection

from ...store import Store
from ...warehouse import connect

WAIT_SECONDS = 0.25


@cache
def sql(name: str) -> str:
    return (Path(__file__).parent / "queries" / f"{name}.sql").read_text("utf-8")


class LiveTables:
    """A connection to the tables that is renewed as the store changes.

    A request starts the renewal, but waits only briefly, so that a slow one, as on S3, holds up no page.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._pool, self._lock = store, ThreadPoolExecutor(1), Lock()
        self._looking: Future[None] | None = None
        self._look()

    def latest(self, *, for_certain: bool = False) -> DuckDBPyConnection:
        """The newest connection. With `for_certain`, it is renewed first, however long that takes.

        A thread must use a cursor of its own. Raises what the last renewal raised.
        """
        with self._lock:
            idle = self._looking is None or self._looking.done()
            if for_certain or (idle and time.monotonic() > self._next_look):
                self._looking, idle = self._pool.submit(self._look), False
            looking = self._looking
        if looking and not idle:
            wait([looking], None if for_certain else WAIT_SECONDS)
        if looking and looking.done():
            looking.result()
        return self._db

    def _look(self) -> None:
        db = connect(self._store.url)
        db.execute("SET GLOBAL parquet_metadata_cache = true")
        self._db, self._next_look = db, time.monotonic() + (2 if self._store.is_local else 10)
