"""What tools' functions returned. A result is part of the next request, so it is kept as a reply is."""

import logging
import threading

from ...core import Json, SuiteCode
from ...store import DamagedFile, Store, paths, retracted_runs, schemas
from .._results import Result, now
from ._reply_writer import ReplyWriter

log = logging.getLogger("heedbench")


class ToolResults:
    """The stored tool results of one model's conversations. Getting new ones needs `code` and a `writer`."""

    def __init__(
        self, store: Store, result: Result, code: SuiteCode | None = None, writer: ReplyWriter | None = None
    ) -> None:
        self._store, self._result, self._writer = store, result, writer
        self.files = code.tool_files if code and writer else {}
        self._stored: dict[str, Json] | None = None
        self._reading = threading.Lock()

    def find(self, key: str) -> Json | None:
        """The key's row of TOOL_RESULTS, if any. The store is read on first use, as most suites need none."""
        with self._reading:
            if self._stored is None:
                # The latest first, so that where two writers stored one key, the earlier counts.
                rows = sorted(self._rows(), key=lambda row: row["made_at"], reverse=True)
                self._stored = {row["key"]: row for row in rows}
        return self._stored.get(key)

    def add(self, key: str, results: list[str], state: str | None) -> None:
        assert self._writer
        row = {"key": key, "made_at": now(), "results": results, "state": state}
        self._writer.add_tool_results(self._result, row)

    def _rows(self) -> list[Json]:
        result, left_out, rows = self._result, {None, *retracted_runs(self._store)}, []
        moved = (paths.source(url, result.model.id, result.snapshot) for url in result.version.moved_from)
        for source in {result.source, *moved}:
            for path in self._store.files(paths.tool_results(source)):
                try:
                    if paths.run_of(path) not in left_out:
                        rows += self._store.read([path], schemas.TOOL_RESULTS).to_pylist()
                except DamagedFile as damage:
                    log.warning(f"{damage} Its tools will be called again.")
        return rows
