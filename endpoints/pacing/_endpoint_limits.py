"""An endpoint's limits, which all its models share: requests in flight, and requests and tokens a minute."""

import asyncio
import heapq
import itertools
import math
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple, TypeVar

from .._model import Address

RECOVERY = 0.25  # slots won back by each answer
MAX_PAUSE = 15  # seconds, where the server names none
T = TypeVar("T")


def clock() -> float:
    return asyncio.get_running_loop().time()


class _Waiting(NamedTuple):
    """An attempt that waits for a slot. The lowest rank is served first, and then the first to arrive."""

    rank: int
    arrival: int
    attempt: Callable[[], Awaitable[Any]]
    outcome: asyncio.Future[Any]


class EndpointLimits:
    """Hands out an endpoint's slots, to the most urgent request first. A rate limit makes them fewer."""

    def __init__(self, address: Address) -> None:
        self._limit = address.concurrency
        self._width = float(address.concurrency)
        self._slots: set[asyncio.Task[None] | None] = set()
        self._waiting: list[_Waiting] = []
        self._arrivals = itertools.count()
        self._paused_until = self._narrowed_at = -math.inf
        self._pauses_in_a_row = 0
        self._request_seconds = 60 / (address.requests_per_minute or math.inf)
        self._token_seconds = 60 / (address.tokens_per_minute or math.inf)
        self._next_request_at = self._next_tokens_at = -math.inf
        self._first_in_line = asyncio.Lock()
        self.waiting_for: str | None = None  # why the next request is held back, if it is
        self.was_reached = False  # in this run
        self.given_up = False  # patience ran out for one of its models, and none has answered since

    @property
    def counts_tokens(self) -> bool:
        return bool(self._token_seconds)

    async def in_a_slot(self, attempt: Callable[[], Awaitable[T]], urgency: int = 0) -> T:
        """Make the attempt once a slot is free, and give what it returns or raises."""
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, _Waiting(-urgency, next(self._arrivals), attempt, outcome))
        self._open_slots()
        return await outcome

    async def wait_to_send(self, tokens: int) -> float:
        """Wait until the limits allow a request of this many tokens, and return the clock's time.

        Requests are spread evenly, since providers also count parts of a minute.
        """
        async with self._first_in_line:
            while (
                wait := max(self._paused_until, self._next_request_at, self._next_tokens_at) - clock()
            ) > 0:
                own = self._paused_until <= clock()
                self.waiting_for = "its limit for a minute" if own else "the server's rate limit"
                await asyncio.sleep(min(wait, 1))  # unused tokens may be given back meanwhile
            self.waiting_for = None
            self._next_request_at = clock() + self._request_seconds
            self._next_tokens_at = clock() + tokens * self._token_seconds
            if self._pauses_in_a_row:  # so that one request finds out whether the limit still holds
                self._paused_until = clock() + 0.25
            return clock()

    def give_back(self, tokens: int) -> None:
        """Return unused tokens to the limit for a minute. A negative count charges for extra use."""
        self._next_tokens_at -= tokens * self._token_seconds

    def slow_down(self, asked: float | None, sent_at: float) -> None:
        if sent_at >= self._narrowed_at:  # requests that were in flight together are one signal
            self._width, self._narrowed_at = max(1, self._width / 2), clock()
            self._pauses_in_a_row += 1
        pause = min(MAX_PAUSE, 2 ** min(10, self._pauses_in_a_row - 1))
        self._paused_until = max(
            self._paused_until, clock() + (pause if asked is None else max(asked, pause / 8))
        )

    def recover(self) -> None:
        self._width = min(self._limit, self._width + RECOVERY)
        self._pauses_in_a_row = 0
        self.was_reached, self.given_up = True, False

    def _open_slots(self) -> None:
        while self._waiting and len(self._slots) < int(self._width):
            self._slots.add(asyncio.create_task(self._serve(heapq.heappop(self._waiting))))

    async def _serve(self, waiting: _Waiting) -> None:
        """Run waiting attempts in one slot, back to back, with no turn of the event loop between them."""
        try:
            while True:
                await _settle(waiting)
                if not self._waiting or len(self._slots) > int(self._width):
                    return
                waiting = heapq.heappop(self._waiting)
                self._open_slots()  # the answer may have won back a slot
        finally:
            self._slots.discard(asyncio.current_task())
            self._open_slots()  # in case this one was cancelled


async def _settle(waiting: _Waiting) -> None:
    """Make the attempt, unless its caller has stopped waiting."""
    try:
        if not waiting.outcome.done():
            waiting.outcome.set_result(await waiting.attempt())
    except Exception as error:
        if not waiting.outcome.done():
            waiting.outcome.set_exception(error)
    finally:
        waiting.outcome.cancel()  # if it is still open, as its caller would wait for ever
