"""Gathering one model's requests into batches, and seeing each batch through."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, TypeVar

from ...core import digest
from ...endpoints import (
    BATCH_DISCOUNT,
    MAX_BATCH_BYTES,
    MAX_BATCH_REQUESTS,
    BatchApi,
    Fault,
    Kind,
    ModelClient,
    Prompt,
    Reply,
    batch_line,
    reply_for,
)
from ...store import Store
from .._results import Result
from ._batch_records import Batch, BatchRecords
from ._budget import Budget
from ._reply_writer import ReplyWriter, SentRequest
from ._stored_replies import KnownReplies

QUIET_SECONDS = 1  # a batch is sent once no request has joined it for this long
MAX_POLL_SECONDS = 60
log = logging.getLogger("heedbench")

T = TypeVar("T")
Outcomes = dict[str, Reply | Fault]


@dataclass
class _Waiting:
    request: SentRequest
    prompt: Prompt
    outcomes: "asyncio.Future[asyncio.Task[Outcomes]]"


class Batches:
    def __init__(self, result: Result, client: ModelClient, store: Store, writer: ReplyWriter) -> None:
        self._result, self._client, self._store, self._writer = result, client, store, writer
        # A batch may be visible only with the headers that sent it.
        self._folder = (
            digest([result.source, result.model.name])[:24] if result.model.same_headers else result.source
        )
        self._waiting: list[_Waiting] = []
        self._earlier: dict[str, asyncio.Task[Outcomes]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._running: set[asyncio.Task[Outcomes]] = set()
        self._gathering = False
        self._most_queued: int | None = None  # requests, once the account's queue has proved too short
        self._outage: Fault | None = None

    @property
    def waiting_for(self) -> str | None:
        if self._outage:
            return f"the Batch API ({self._outage.message})"
        return "its batches" if self._running else None

    async def pick_up(self, known: KnownReplies, budget: Budget, collected: set[str]) -> None:
        """Collect the batches that earlier runs left open, in the folders not yet `collected`."""
        for folder in {self._result.source, self._folder} - collected:
            collected.add(folder)
            records = BatchRecords(self._store, folder)
            for batch in await asyncio.to_thread(records.open_batches, self._result):
                batch.requests = [request for request in batch.requests if request.key not in known]
                log.info(f"Picking up a batch of {len(batch.requests):,} requests that an earlier run sent.")
                self._earlier |= dict.fromkeys(batch.keys, self._run(self._resume(batch, records, budget)))

    async def sent_earlier(self, *keys: str) -> Reply | None:
        """The reply from an earlier run's batch. Raises a Fault if that batch cannot be reached."""
        for key in filter(self._earlier.__contains__, keys):
            if isinstance(outcome := (await self._earlier[key]).get(key), Reply):
                return outcome
        return None

    async def send(self, request: SentRequest, prompt: Prompt) -> Reply | Fault:
        """Send the request in a batch, and return its reply or fault. Raises if the Batch API fails."""
        while True:
            waiting = _Waiting(request, prompt, asyncio.get_running_loop().create_future())
            self._waiting.append(waiting)
            if not self._gathering:
                self._gathering = True
                self._start(self._gather())
            outcome = (await (await waiting.outcomes))[request.key]
            if not (isinstance(outcome, Fault) and outcome.kind is Kind.QUEUE_FULL):
                return outcome

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    @cached_property
    def _api(self) -> BatchApi:
        return self._client.batch_api()

    async def _gather(self) -> None:
        count = 0
        while count != len(self._waiting):
            count = len(self._waiting)
            await asyncio.sleep(QUIET_SECONDS)
        while self._waiting:
            if self._most_queued and self._running:
                await asyncio.wait(self._running)
            members, lines = self._fill_a_file()
            upload = self._start(self._patiently(lambda lines=lines: self._api.upload(lines)))
            outcomes = self._run(
                self._submit(upload, [member.request for member in members], members[0].prompt.api)
            )
            for member in members:
                member.outcomes.set_result(outcomes)
            await asyncio.wait([upload])  # one file in memory at a time
        self._gathering = False

    def _fill_a_file(self) -> tuple[list[_Waiting], bytes]:
        lines, size, api = [], 0, self._waiting[0].prompt.api
        candidates = self._waiting[: self._most_queued or MAX_BATCH_REQUESTS]
        for waiting in takewhile(lambda waiting: waiting.prompt.api == api, candidates):
            line = batch_line(waiting.request.key, waiting.prompt)
            size += len(line)
            if lines and size > MAX_BATCH_BYTES:
                break
            lines.append(line)
        members, self._waiting = self._waiting[: len(lines)], self._waiting[len(lines) :]
        return members, b"".join(lines)

    async def _submit(self, upload: Awaitable[str], requests: list[SentRequest], api: str) -> Outcomes:
        batch, tried, records = Batch(await upload, requests), False, BatchRecords(self._store, self._folder)
        alone = len(self._running) == 1

        async def create() -> str:
            nonlocal tried
            found = (
                await self._api.find(batch.file_id) if tried else None
            )  # a call that failed may have worked
            tried = True
            return found or await self._api.create(batch.file_id, api)

        await asyncio.to_thread(records.record, batch, "uploaded")
        batch.batch_id = await self._patiently(create)
        await asyncio.to_thread(records.record, batch, "created")
        log.info(f"Sent the batch {batch.batch_id} of {len(requests):,} requests. It may take a day.")
        outcomes = await self._collect(batch, records)
        first = outcomes[requests[0].key]
        if isinstance(first, Fault) and first.kind is Kind.QUEUE_FULL:
            if alone and len(requests) == 1:
                advice = "Run it again once the account's other batches have ended."
                return {requests[0].key: replace(first, kind=Kind.FATAL, advice=advice)}
            self._most_queued = max(1, len(requests) // 2) if alone else self._most_queued or len(requests)
            log.info(
                f"The account's queue is too short, so batches of {self._most_queued:,} go one at a time."
            )
        return outcomes

    async def _resume(self, batch: Batch, records: BatchRecords, budget: Budget) -> Outcomes:
        batch.batch_id = batch.batch_id or await self._patiently(lambda: self._api.find(batch.file_id))
        outcomes = await self._collect(batch, records)
        budget.charge(sum(reply.cost or 0 for reply in outcomes.values() if isinstance(reply, Reply)))
        return outcomes

    async def _collect(self, batch: Batch, records: BatchRecords) -> Outcomes:
        outcomes, wait, batch_id, model = None, 0.5, batch.batch_id, self._result.model
        while batch_id and outcomes is None:
            outcomes = await self._patiently(lambda: self._api.outcomes(batch_id, batch.keys, model))
            if outcomes is None:
                await asyncio.sleep(wait := min(MAX_POLL_SECONDS, wait * 1.5))
        outcomes = outcomes or {}
        for request in batch.requests:
            outcome = outcomes.get(request.key)
            if isinstance(outcome, Fault) and outcome.kind is Kind.FILTERED:
                outcome = outcomes[request.key] = reply_for(outcome)
            if isinstance(outcome, Reply):
                outcome.cost = outcome.cost and outcome.cost * BATCH_DISCOUNT
                self._writer.add(request, outcome)
        await asyncio.to_thread(self._writer.deliver)
        await asyncio.to_thread(records.record, batch, "collected" if batch_id else "abandoned")
        return outcomes

    async def _patiently(self, call: Callable[[], Awaitable[T]]) -> T:
        waited, wait = 0.0, 0.25
        while True:
            try:
                outcome, self._outage = await call(), None
                return outcome
            except Fault as fault:
                if not fault.may_pass or waited >= self._result.model.address.patience:
                    # Fatal, so that requests which may be running are not sent again.
                    advice = (
                        "A later run picks up the batches that were sent." if fault.may_pass else fault.advice
                    )
                    raise Fault(Kind.FATAL, f"The Batch API failed: {fault.message}", advice) from None
                self._outage, wait = fault, fault.retry_after or min(MAX_POLL_SECONDS, wait * 2)
            await asyncio.sleep(wait)
            waited += wait

    def _run(self, batch: Coroutine[Any, Any, Outcomes]) -> asyncio.Task[Outcomes]:
        self._running.add(task := self._start(batch))
        task.add_done_callback(self._running.discard)
        return task

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
