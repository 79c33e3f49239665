"""A run's limits on money and on requests."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from .._limits import Limits

_SPENT = "The run stopped before it could pass its budget. Run it again to spend as much more."


class NotSent(Exception):
    """The request may not be sent."""


@dataclass(slots=True)
class Charge:
    cost: float | None = 0  # None where it is unknown, which counts as the most that it could be


class Budget:
    """Keeps a run within its limits. An attempt sets aside its worst cost, and gives back what is unused."""

    def __init__(self, limits: Limits) -> None:
        self._dollars, self._requests = limits.dollars, limits.requests
        self._set_aside = 0.0
        self._in_flight = 0
        self._underestimate = 1.0
        self._settled = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()
        self._stop: str | None = None  # why no more attempts are made

    @property
    def left(self) -> Limits:
        return Limits(self._dollars, self._requests)

    @property
    def counts_money(self) -> bool:
        return math.isfinite(self._dollars)

    def count_request(self) -> None:
        if self._requests < 1:
            raise NotSent("The run reached its limit on requests. Run it again to ask for the rest.")
        self._requests -= 1

    def charge(self, cost: float) -> None:
        self._dollars -= cost

    @asynccontextmanager
    async def attempt(self, most: Callable[[], float]) -> AsyncIterator[Charge]:
        """Wait until the most that an attempt can cost fits, and settle its bill afterwards.

        `most` is a function because it can fall while the attempt waits, as replies show what images cost.
        """
        worst = await self._set_money_aside(most if self.counts_money else lambda: 0)
        charge = Charge()
        try:
            yield charge
        finally:
            self._in_flight -= 1
            self._set_aside = self._set_aside - worst if self._in_flight else 0.0
            self.charge(worst if charge.cost is None else charge.cost)
            # A server may ignore the token cap, so later attempts allow for the worst overrun so far.
            if charge.cost and worst:
                self._underestimate = max(self._underestimate, charge.cost / worst)
            self._settled.set()

    async def finish_attempts(self) -> None:
        """Allow no more attempts, and wait for those that are under way."""
        self._stop = "The run was stopped."
        while self._in_flight:
            self._settled.clear()
            await self._settled.wait()

    async def _set_money_aside(self, most: Callable[[], float]) -> float:
        async with self._one_at_a_time:
            while not self._fits(worst := most()):
                if self._stop or not self._in_flight:
                    self._stop = self._stop or _SPENT
                    raise NotSent(self._stop)
                self._settled.clear()
                await self._settled.wait()
            self._set_aside += worst
            self._in_flight += 1
            return worst

    def _fits(self, worst: float) -> bool:
        return not self._stop and (
            not worst or (self._set_aside + worst) * self._underestimate <= self._dollars
        )
