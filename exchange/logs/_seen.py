"""What a scheduled audit has read, so that each conversation counts in one audit only."""

from dataclasses import replace
from hashlib import blake2b

import orjson
import pyarrow as pa

from ...core import Json
from ...store import Store, paths, read_plan, retracted_runs, schemas
from ._entries import CannotRead
from ._files import LogFile
from ._records import records_in


class SeenLogs:
    """The logs that a scheduled audit's earlier runs have read. A retracted run does not count."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._folder = store, paths.seen_logs(name)
        retracted = retracted_runs(store)
        rows = store.read(store.files(self._folder), schemas.SEEN_LOGS).to_pylist()
        self._rows = [row for row in rows if row["run_id"] not in retracted]
        self._read_now: list[Json] = []

    def last_run_id(self, suite: str) -> str | None:
        """The last audit's run id, or None if there is none or its suite had another name."""
        last = max((row["run_id"] for row in self._rows), default=None)
        is_stored = last and self._store.exists(paths.run(last))
        return (
            last if last and is_stored and read_plan(self._store, last).results[0]["suite"] == suite else None
        )

    def unseen(self, files: list[LogFile]) -> list[LogFile]:
        """The files to read. Of one that has grown, or was renamed or gzipped, only the new records."""
        seen = {(row["url"], row["version"]) for row in self._rows}
        present = {(file.url, file.version) for file in files}
        moved = {row["records_hash"] for row in self._rows if (row["url"], row["version"]) not in present}
        parts = [self._new_part(file, moved) for file in files if (file.url, file.version) not in seen]
        return [part for part in parts if part.start != part.stop]

    def save(self, run_id: str) -> None:
        """Records that this run has read what `unseen` gave."""
        table = pa.Table.from_pylist([row | {"run_id": run_id} for row in self._read_now], schemas.SEEN_LOGS)
        self._store.write(paths.part(self._folder, run_id), table)

    def _new_part(self, file: LogFile, known_hashes: set[str]) -> LogFile:
        so_far, start, count = blake2b(digest_size=16), 0, 0
        for count, (_, record) in enumerate(records_in(file), start=1):
            if not isinstance(record, CannotRead):  # a last line that was half written is read again
                so_far.update(_content(record))
                start = count if so_far.hexdigest() in known_hashes else start
        self._read_now.append({"url": file.url, "version": file.version, "records_hash": so_far.hexdigest()})
        return replace(file, start=start, stop=count)


def _content(record: object) -> bytes:
    try:
        return orjson.dumps(record, default=str)
    except orjson.JSONEncodeError:  # its nesting is too deep, or a number too long
        return b"?"
