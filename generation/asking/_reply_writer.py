"""Getting replies into the store, in parts, without ever holding up a request."""

import logging
import secrets
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Self

import pyarrow as pa

from ...core import HeedbenchError, Json, cache_folder, digest, write_whole
from ...endpoints import Reply, Sent, sentences
from ...store import Store, StoreError, parquet_bytes, paths, schemas
from .._results import Result, now

FLUSH_SECONDS = 2
SPARE_BYTES = 4 * 2**20  # of disk, held for the replies that are under way when it fills
log = logging.getLogger("heedbench")


@dataclass(frozen=True, slots=True)
class SentRequest:
    """What is known of a request before its reply comes, and is stored with that reply."""

    result: Result  # the one that pays
    key: str
    sent: Sent = field(default_factory=Sent)


class PendingReplies:
    """Files of replies that wait on this machine's disk for the store. They outlast an outage and a crash."""

    def __init__(self, store: Store) -> None:
        self.folder = cache_folder() / "outbox" / digest(store.url)[:24]
        self._store = store

    def hold_space(self) -> IO[bytes]:
        """Reserve disk space in a nameless file, which frees it when closed or when this process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.folder.chmod(0o700)  # replies can hold secrets
        spare = tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
        spare.write(secrets.token_bytes(SPARE_BYTES))  # which no file system can compress
        spare.flush()
        return spare

    def put(self, path: str, table: pa.Table) -> None:
        write_whole(self.folder / path.replace("/", "+"), parquet_bytes(table))

    def deliver(self, *, patiently: bool = True) -> None:
        store = self._store if patiently else Store(self._store.url, patience=0)
        for file in sorted(self.folder.glob("*.parquet")):
            with suppress(FileNotFoundError):  # another run delivered it first
                store.write_bytes(file.name.replace("+", "/"), file.read_bytes())
                file.unlink()


class ReplyWriter:
    """Takes replies from any thread. While it is entered, it stores them every few seconds."""

    def __init__(self, store: Store) -> None:
        self._pending_replies = PendingReplies(store)
        self._unwritten: dict[tuple[str, str], list[Reply]] = defaultdict(list)
        self._unwritten_results: dict[tuple[str, str], list[Json]] = defaultdict(list)  # of tools
        self._adding, self._flushing = threading.Lock(), threading.Lock()
        self._closing = threading.Event()
        self._spare_space: IO[bytes] | None = None
        self.failure: str | None = None  # why no more replies should be bought

    def __enter__(self) -> Self:
        self._pending_replies.deliver()
        try:
            self._spare_space = self._pending_replies.hold_space()
        except OSError as error:
            self._fail(error)
        for work in (self._keep_flushing, self._keep_delivering):
            threading.Thread(target=work, daemon=True).start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._closing.set()
        if self._spare_space:
            self._spare_space.close()
        try:
            self.flush()
        except OSError as error:
            lost = sum(map(len, self._unwritten.values()))
            raise HeedbenchError(f"{lost:,} replies are lost. {self._fail(error)}") from None
        try:
            self._pending_replies.deliver(patiently=error_type is None)
        except StoreError:
            log.warning(
                f"Some replies wait in {self._pending_replies.folder}. The next run here will store them."
            )
            if error_type is None:
                raise

    def add(self, request: SentRequest, reply: Reply) -> Reply:
        result, sent = request.result, request.sent
        reply.reply_id, reply.replied_at = secrets.token_hex(16), now()
        reply.key, reply.bought_by, reply.attempts = request.key, result.id, sent.attempts or None
        reply.model_version = result.version.with_weights_of(result.model).as_json
        reply.sent_params, reply.deviation = sent.params, sentences(sent.deviation, reply.deviation)
        with self._adding:
            self._unwritten[result.source, result.id].append(reply)
        return reply

    def add_tool_results(self, result: Result, row: Json) -> None:
        with self._adding:
            self._unwritten_results[result.source, result.id].append(row)

    def flush(self) -> None:
        """Put every reply that was added on disk."""
        with self._flushing:
            with self._adding:
                due = {owner: list(replies) for owner, replies in self._unwritten.items() if replies}
                results = {owner: list(rows) for owner, rows in self._unwritten_results.items() if rows}
            # Tools' results first: without them, the replies that follow them could not be found again.
            for (source, result_id), rows in results.items():
                path = paths.part(paths.tool_results(source), f"{result_id}-{secrets.token_hex(6)}")
                self._pending_replies.put(path, pa.Table.from_pylist(rows, schemas.TOOL_RESULTS))
                with self._adding:
                    del self._unwritten_results[source, result_id][: len(rows)]
            for (source, result_id), replies in due.items():
                path = paths.part(paths.generations(source), f"{result_id}-{secrets.token_hex(6)}")
                self._pending_replies.put(
                    path, pa.Table.from_pylist([r.row() for r in replies], schemas.GENERATIONS)
                )
                with self._adding:
                    del self._unwritten[source, result_id][: len(replies)]

    def deliver(self) -> None:
        """Put every reply that was added in the store."""
        try:
            self.flush()
        except OSError as error:
            raise HeedbenchError(self._fail(error)) from None
        self._pending_replies.deliver()

    def _fail(self, error: OSError) -> str:
        self.failure = (
            f"Replies cannot be written to {self._pending_replies.folder}: {error.strerror}. "
            "Put that right, and run it again to ask for the rest."
        )
        return self.failure

    def _keep_flushing(self) -> None:
        while not self._closing.wait(FLUSH_SECONDS):
            try:
                self.flush()
            except OSError as error:
                self._fail(error)

    def _keep_delivering(self) -> None:
        reachable = True
        while not self._closing.wait(FLUSH_SECONDS / 4):
            try:
                self._pending_replies.deliver(patiently=False)
                reachable = True
            except StoreError as error:
                if reachable:
                    log.warning(f"{error}. Replies are kept on this machine until it is back.")
                reachable = False
