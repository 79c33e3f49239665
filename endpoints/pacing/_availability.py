"""Telling a request that keeps failing from a model that is down, and waiting for the latter."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from humanize import naturaldelta

from .._model import Address
from ..faults import Fault, Kind
from ._endpoint_limits import EndpointLimits, clock

MAX_FAILURES = 10  # of one request, while the model is up
FAILURES_OF_AN_OUTAGE = 4  # with no answer between them
WEB_PAGES_OF_A_WRONG_ADDRESS = 3
MAX_PROBE_SECONDS = 10
NEVER_REACHED_SECONDS = 0.5  # how long to keep trying where nothing has listened in this run
_BUSY = (502, 503, 504, 529)  # statuses that speak of the server, whatever the request
T = TypeVar("T")


@dataclass(slots=True)
class Tries:
    """How one request's attempts have gone so far."""

    failures: int = 0
    answers_before: int | None = None  # the model's count of answers when it was first sent
    fails_alone: bool = False  # it failed again after others were answered


class Availability:
    """Tracks whether a model is down. If so, one request at a time probes it, and none uses up attempts."""

    def __init__(self, address: Address, limits: EndpointLimits) -> None:
        self._patience, self._limits = address.patience, limits
        self._answers = 0
        self._silent_since: float | None = None  # the first fault since the last answer
        self._failed: list[int] = []  # the requests that have failed since then, once for each failure
        self._web_pages = 0  # replies in a row that claim success and are not JSON
        self._probing = asyncio.Lock()
        self._probes = 0
        self._ended = asyncio.Event()  # cuts short the wait for the next probe
        self.down: Fault | None = None

    async def in_turn(self, attempt: Callable[[], Awaitable[T]], tries: Tries, urgency: int) -> T:
        """Make the attempt in a slot, at a time when the model is up or this request is to probe it."""

        async def unless_down() -> T | None:
            if self.down:
                return None
            if tries.answers_before is None:
                tries.answers_before = self._answers
            return await attempt()

        while True:
            if self.down:
                async with self._probing:
                    if await self._still_down():
                        try:
                            return await self._limits.in_a_slot(attempt, urgency)
                        except Exception:  # it may not be sent after all, so the others need not wait
                            self.reset()
                            raise
            if (outcome := await self._limits.in_a_slot(unless_down, urgency)) is not None:
                return outcome

    def responded(self) -> None:
        """Record that the model is up, as an answer or a rejection shows."""
        self._answers += 1
        self._limits.recover()
        self.reset()

    def reset(self) -> None:
        """Let the waiting requests go: the model has responded, or has been stopped."""
        self._silent_since, self.down, self._probes = None, None, 0
        self._failed.clear()
        self._ended.set()

    def wait_after(self, fault: Fault, tries: Tries, sent_at: float) -> float | None:
        """Seconds until the request's next attempt, or None to give up. Raises a Fault to stop the model."""
        self._limits.was_reached |= fault.kind is not Kind.UNREACHABLE
        if fault.kind is Kind.RATE_LIMIT:
            self._limits.slow_down(fault.retry_after, sent_at)
            self.down = None
            self._check_patience(fault, "The rate limit did not lift")
            return 0
        if fault.kind is Kind.UNREACHABLE and not self._limits.was_reached:
            self._silent_since = self._silent_since or sent_at
            if clock() - self._silent_since >= NEVER_REACHED_SECONDS:
                raise fault
            return NEVER_REACHED_SECONDS / 2
        self._web_pages = self._web_pages + 1 if fault.kind is Kind.LOST and fault.status else 0
        if self._web_pages >= WEB_PAGES_OF_A_WRONG_ADDRESS and not self._answers:
            raise replace(fault, kind=Kind.FATAL, advice="Check the base URL, which usually ends in /v1.")
        if self._is_outage(fault, tries):
            self._check_patience(fault, "No answer came")
            self._ended.clear()
            self.down = fault
            return 0
        tries.failures += 1
        backoff = min(8, 0.125 * 2**tries.failures) * random.uniform(0.5, 1)
        wait = backoff if fault.retry_after is None else fault.retry_after
        return wait if tries.failures < MAX_FAILURES else None

    def _is_outage(self, fault: Fault, tries: Tries) -> bool:
        others_passed = tries.answers_before is not None and self._answers > tries.answers_before
        tries.fails_alone |= tries.failures > 0 and others_passed and not self.down
        if fault.kind is Kind.UNREACHABLE or self.down:
            return True
        if tries.fails_alone:
            return False
        self._silent_since = self._silent_since or clock()
        self._failed.append(id(tries))
        # One request says little about the server, unless its status does, or no other was ever answered.
        telling = len(set(self._failed)) > 1 or fault.status in _BUSY or not self._answers
        return telling and len(self._failed) >= FAILURES_OF_AN_OUTAGE

    def _check_patience(self, fault: Fault, what: str) -> None:
        self._silent_since = self._silent_since or clock()
        # An endpoint's other models are not each waited for in turn.
        patience = min(self._patience, MAX_PROBE_SECONDS) if self._limits.given_up else self._patience
        if (waited := clock() - self._silent_since) >= patience:
            self._limits.given_up = True
            advice = "Run it again later, and it resumes. The endpoint's `patience` sets how long to wait."
            message = f"{what} in {naturaldelta(waited)}. {fault.message}"
            raise replace(fault, kind=Kind.FATAL, message=message, advice=advice)

    async def _still_down(self) -> bool:
        """Wait until the next probe is due, and return whether the model is still down."""
        if self.down:
            backoff = min(MAX_PROBE_SECONDS, 0.25 * 2 ** min(10, self._probes)) * random.uniform(0.75, 1)
            self._probes += 1
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), max(backoff, self.down.retry_after or 0))
        return self.down is not None
