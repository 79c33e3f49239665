"""Sending requests in an order that lets a provider's prompt cache work."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from .._prefixes import prefixes_of
from .._requests import Request

MAX_WAIT_SECONDS = 60  # so that one slow request does not hold up all that begin as it does


class CacheOrder:
    """Sends the first request with a long shared prefix ahead, and makes the others with it wait.

    A provider can read a prefix from its cache only once a request with it has been answered.
    """

    def __init__(self) -> None:
        self._under_way: dict[bytes, asyncio.Future[None]] = {}
        self._cached: set[bytes] = set()

    @asynccontextmanager
    async def turn(self, request: Request) -> AsyncIterator[None]:
        loop, prefixes = asyncio.get_running_loop(), prefixes_of(request)
        # A longer prefix that is cached holds the shorter ones.
        known = max((i + 1 for i, prefix in enumerate(prefixes) if prefix.key in self._cached), default=0)
        prefixes, deadline = prefixes[known:], loop.time() + MAX_WAIT_SECONDS
        while loop.time() < deadline and (
            ahead := {self._under_way[prefix.key] for prefix in prefixes if prefix.key in self._under_way}
        ):
            await asyncio.wait(ahead, timeout=deadline - loop.time())
        shared = {prefix.key for prefix in prefixes if prefix.is_shared}
        first, done = shared - self._cached - self._under_way.keys(), loop.create_future()
        self._under_way |= dict.fromkeys(first, done)
        try:
            yield
        finally:
            # Also after a failure, or those that wait would go one at a time to a server that fails.
            self._cached |= first
            for key in first:
                del self._under_way[key]
            done.set_result(None)
