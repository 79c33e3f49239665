"""A session's clients, and the queues of their endpoints."""

import asyncio
import logging
from collections import Counter, defaultdict
from functools import cache

from ...endpoints import Address, EndpointLimits
from .._results import Result
from ._retrying_client import RetryingClient, SessionParts
from ._stored_replies import KnownReplies

EXAMPLES_PER_SLOT = 4  # enough under way to keep slots full while some wait to retry
UNLIMITED = 2**62
log = logging.getLogger("heedbench")


class EndpointQueue:
    """One endpoint's limits, and the queue of its jobs.

    A job holds `turn` while it loads and starts its examples, and `room` bounds how many are under way.
    So few jobs are in memory, however many are mapped.
    """

    def __init__(self, address: Address, use_batches: bool) -> None:
        self.limits = EndpointLimits(address)
        self.turn = asyncio.Lock()
        self.room = asyncio.Semaphore(UNLIMITED if use_batches else EXAMPLES_PER_SLOT * address.concurrency)


class Clients:
    """Opens a client for each model's first job, and closes it after the model's last."""

    def __init__(self, shared: SessionParts, reached: frozenset[str]) -> None:
        self._shared, self._reached = shared, reached
        self._queues: dict[str, EndpointQueue] = {}
        self._open: dict[tuple[str, str], RetryingClient] = {}
        self._jobs_left: Counter[tuple[str, str]] = Counter()
        self._opening: dict[tuple[str, str], asyncio.Lock] = defaultdict(asyncio.Lock)

    @property
    def reached(self) -> frozenset[str]:
        """The endpoints that have responded in this run."""
        return frozenset(name for name, queue in list(self._queues.items()) if queue.limits.was_reached)

    def waits(self) -> list[str]:
        """A phrase for each endpoint or model that is held up, saying by what. Any thread may call this."""
        waits = [(name, queue.limits.waiting_for) for name, queue in list(self._queues.items())]
        for client in list(self._open.values()):
            down = client.availability.down
            waits.append(
                (client.model.name, f"the server ({down.message})" if down else client.batches.waiting_for)
            )
        return [f"{who} waits for {what}" for who, what in waits if what]

    def expect(self, results: list[Result]) -> None:
        """Count one pending job for each result, so that its client stays open until the last one ends."""
        self._jobs_left.update(map(_identity, results))

    def queue(self, result: Result) -> EndpointQueue:
        address = result.model.address
        if address.name not in self._queues:
            self._queues[address.name] = EndpointQueue(address, self._shared.use_batches)
            self._queues[address.name].limits.was_reached = address.name in self._reached
        return self._queues[address.name]

    async def client(self, result: Result, known: KnownReplies | None = None) -> RetryingClient:
        """The model's client, which is opened on first use, and only once: two would buy a reply twice."""
        async with self._opening[identity := _identity(result)]:
            if identity not in self._open:
                if result.snapshot == result.model.fresh_snapshot:
                    _say_how_to_resume(result.model.name, result.snapshot)
                known = known or await asyncio.to_thread(KnownReplies, self._shared.store, result)
                client = self._open[identity] = RetryingClient(
                    result, known, self.queue(result).limits, self._shared
                )
                await client.batches.pick_up(known, self._shared.budget, self._shared.collected)
        return self._open[identity]

    async def end_job(self, result: Result) -> None:
        identity = _identity(result)
        self._jobs_left[identity] -= 1
        if not self._jobs_left[identity]:
            await self._open.pop(identity).close()

    async def close(self) -> None:
        await asyncio.gather(*(client.close() for client in self._open.values()))


@cache  # once, though the gate may ask again in several rounds
def _say_how_to_resume(model: str, snapshot: str) -> None:
    log.info(f"{model} is asked afresh. To resume: --snapshot {snapshot}")


def _identity(result: Result) -> tuple[str, str]:
    """The key of a result's client. Models that share replies share one, so that no reply is bought twice."""
    return result.source, result.model.name if result.model.same_headers else ""
