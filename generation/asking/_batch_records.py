"""The store's record of batches, so that a killed run picks them up and sends none again.

A batch has up to three files: when its requests were uploaded, when it was created, and when its replies
were collected. The first comes before the call that costs money. One that the provider does not know is
marked as abandoned, which no longer counts if its own run goes on to create it.
"""

from dataclasses import dataclass

import pyarrow as pa

from ...core import digest
from ...endpoints import Sent
from ...store import Store, paths, schemas
from .._results import Result
from ._reply_writer import SentRequest


@dataclass
class Batch:
    file_id: str
    requests: list[SentRequest]
    batch_id: str | None = None

    @property
    def keys(self) -> list[str]:
        return [request.key for request in self.requests]


class BatchRecords:
    def __init__(self, store: Store, source: str) -> None:
        self._store, self._folder = store, paths.batches(source)

    def record(self, batch: Batch, stage: str) -> None:
        rows = [
            {"file_id": batch.file_id, "batch_id": batch.batch_id, "key": r.key}
            | {"sent_params": r.sent.params, "deviation": r.sent.deviation, "attempts": r.sent.attempts}
            | {"model_version": r.result.version.as_json}
            for r in batch.requests
        ]
        path = paths.part(self._folder, f"{digest(batch.file_id)[:24]}.{stage}")
        self._store.write(path, pa.Table.from_pylist(rows, schemas.BATCHES))

    def open_batches(self, collector: Result) -> list[Batch]:
        """This model's batches that no run has collected. Their cost is charged to `collector`."""
        files, batches = set(self._store.files(self._folder)), []
        for uploaded in sorted(file for file in files if file.endswith(".uploaded.parquet")):
            created, collected, abandoned = (
                uploaded.replace(".uploaded.", stage) for stage in (".created.", ".collected.", ".abandoned.")
            )
            if collected not in files and (created in files or abandoned not in files):
                rows = self._store.read(
                    [created if created in files else uploaded], schemas.BATCHES
                ).to_pylist()
                version = rows[0]["model_version"]  # NULL in older stores
                if version and not collector.version.takes(version):
                    continue
                requests = [
                    SentRequest(collector, r["key"], Sent(r["sent_params"], r["deviation"], r["attempts"]))
                    for r in rows
                ]
                batches.append(Batch(rows[0]["file_id"], requests, rows[0]["batch_id"]))
        return batches
