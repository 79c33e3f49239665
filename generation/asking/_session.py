"""Running jobs side by side. One background loop owns every client, limit and budget."""

import asyncio
import threading
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from ...core import HeedbenchError
from ...endpoints import Fault, Kind, Reply
from ...store import Store
from .._limits import Limits
from .._requests import Request
from .._results import Job, Result
from ._budget import Budget
from ._clients import Clients
from ._images import Images
from ._reply_writer import ReplyWriter
from ._retrying_client import SessionParts
from ._stored_replies import KnownReplies
from ._tool_results import ToolResults

LAST_REPLIES_SECONDS = 120
T = TypeVar("T")
Item = TypeVar("Item")
Work = Callable[[Item, Callable[[Request], Awaitable[Reply]]], Awaitable[T]]


@dataclass(frozen=True)
class Generated:
    """How a job ended."""

    left: Limits
    unanswered: int = 0
    cause: str | None = None  # of the first request that has no answer
    cannot_chat: str | None = None  # the server's words, if it says that this is no chat model
    reached: frozenset[str] = frozenset()  # the endpoints that have responded, and so are worth waiting for


@dataclass(frozen=True)
class Progress:
    answered: int = 0
    failed: int = 0  # includes those that were not sent, since their model was stopped
    waits: Sequence[str] = ()  # who waits for what


class Session:
    """Sends the requests of a run's jobs.

    Enter it, and call `ask_each` for each job, from any thread. Leaving it stores every reply.
    """

    def __init__(
        self,
        store: Store,
        jobs: list[Job],
        limits: Limits,
        use_batches: bool = False,
        reached: frozenset[str] = frozenset(),
    ) -> None:
        self.store = store
        self._shared = SessionParts(store, Budget(limits), ReplyWriter(store), Images(store), use_batches)
        self._clients = Clients(self._shared, reached)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run_loop, name="heedbench-requests", daemon=True)
        self._bulk_thread = ThreadPoolExecutor(1)  # each thread that handles a job's rows keeps their memory
        self._admitting, self._open = threading.Lock(), True
        self._dealt_with: Counter[bool] = Counter()  # planned requests, by whether they were answered
        self.add_jobs(jobs)

    def __enter__(self) -> Self:
        """Start the loop and the writer, only once: the pipeline enters `first_requests`' session again."""
        if not self._thread.is_alive():
            self._shared.writer.__enter__()
            self._thread.start()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._admitting:
            was_open, self._open = self._open, False
        if not was_open:
            return
        try:
            # Requests in flight are paid for, so an error waits for them. Ctrl-C does not.
            if error_type and issubclass(error_type, Exception) and not self._shared.use_batches:
                finishing = asyncio.run_coroutine_threadsafe(
                    self._shared.budget.finish_attempts(), self._loop
                )
                wait([finishing], LAST_REPLIES_SECONDS)
            asyncio.run_coroutine_threadsafe(self._close(), self._loop).result()
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._shared.writer.__exit__(error_type)

    @property
    def left(self) -> Limits:
        return self._shared.budget.left

    @property
    def reached(self) -> frozenset[str]:
        return self._clients.reached

    @property
    def progress(self) -> Progress:
        return Progress(self._dealt_with[True], self._dealt_with[False], self._clients.waits())

    def add_jobs(self, jobs: list[Job]) -> None:
        self._clients.expect([result for job in jobs for result in job.result.participants])
        self._shared.logs_stops = bool(jobs)

    def ask_early(self, request: Request, known: KnownReplies) -> Future[Fault | None]:
        """Send a request ahead of its job, which reuses the reply. Gives any fault that stops the model."""

        async def ask() -> Fault | None:
            async with self._clients.queue(request.result).turn:
                client = await self._clients.client(request.result, known)
            await client.ask(request)
            return client.stop

        return asyncio.run_coroutine_threadsafe(ask(), self._loop)

    def ask(self, request: Request) -> Reply:
        """Get the reply to one request that belongs to no job."""
        self._clients.expect([request.result])
        (reply,), _ = self.ask_each(request.result, lambda: [request], lambda request, ask: ask(request))
        return reply

    def ask_each(
        self, result: Result, load: Callable[[], Sequence[Item]], work: Work[Item, T]
    ) -> tuple[list[T], Fault | None]:
        """Do one job: `work` is given each item, and a function that gets a request's reply.

        The items are loaded only once the endpoint has room, so few jobs are in memory however many wait.
        Gives the outcomes in order, and the fault that stopped the model, if one did.
        """
        return self._run(self._ask_each(result, load, work))

    async def ask_beside(self, request: Request) -> Reply:
        """From within a job's work, ask another of its result's models, such as its attacker."""
        return await (await self._clients.client(request.result)).ask(request)

    def tools_of(self, job: Job) -> ToolResults:
        return ToolResults(self.store, job.result, job.group.code, self._shared.writer)

    def in_bulk(self, work: Callable[[], T]) -> T:
        """Do work that takes much memory, in the one thread that is kept for it."""
        return self._run(self._in_bulk(work))

    def count(self, answered: int, failed: int = 0) -> None:
        self._dealt_with.update({True: answered, False: failed})

    def outcome(self, causes: list[str | None], stop: Fault | None = None) -> Generated:
        """How a job ended, given the cause for each request that has no answer."""
        cannot_chat = stop.message if stop and stop.kind is Kind.CANNOT_CHAT else None
        return Generated(self.left, len(causes), next(iter(causes), None), cannot_chat, self.reached)

    def store_replies(self) -> None:
        """Wait until the replies that have arrived are in the store."""
        self._shared.writer.deliver()

    def _run_loop(self) -> None:
        with closing(self._loop), self._bulk_thread:
            self._loop.run_forever()

    async def _in_bulk(self, work: Callable[[], T]) -> T:
        return await self._loop.run_in_executor(self._bulk_thread, work)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            with self._admitting:
                if not self._open:
                    work.close()
                    raise CancelledError
                future = asyncio.run_coroutine_threadsafe(work, self._loop)
            return future.result()
        except CancelledError:
            raise HeedbenchError("The run was stopped.") from None

    async def _ask_each(
        self, result: Result, load: Callable[[], Sequence[Item]], work: Work[Item, T]
    ) -> tuple[list[T], Fault | None]:
        queue, workers = self._clients.queue(result), []
        outcomes: dict[int, T] = {}

        async def work_through(index: int, item: Item) -> None:
            try:
                outcomes[index] = await work(item, client.ask)
                while waiting:
                    index, item = waiting.popleft()
                    await asyncio.sleep(0)  # stored replies need no waiting, so other jobs would get no turn
                    outcomes[index] = await work(item, client.ask)
            finally:
                queue.room.release()

        async with queue.turn:
            client = await self._clients.client(result)
            waiting = deque(enumerate(await self._in_bulk(load)))
            while waiting:
                await queue.room.acquire()
                if waiting:
                    workers.append(asyncio.create_task(work_through(*waiting.popleft())))
                else:
                    queue.room.release()
        await asyncio.gather(*workers)
        await self._clients.end_job(result)
        return [outcomes[index] for index in range(len(outcomes))], client.stop

    async def _close(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)
        with suppress(OSError):  # the writer tries again as it closes
            await asyncio.to_thread(self._shared.writer.flush)  # before anything that could take a while
        await self._clients.close()
