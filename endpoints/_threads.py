"""Calling the team's own code, which may hang."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from functools import cache
from typing import Any


def in_a_thread(call: Callable[[], Any]) -> Future[tuple[Any, BaseException | None]]:
    """Run the call in a new thread, and return a future of (what it returned, what it raised).

    The thread is a daemon, so that a call which hangs cannot outlast Ctrl-C.
    """
    outcome: Future[tuple[Any, BaseException | None]] = Future()
    outcome.set_running_or_notify_cancel()

    def work() -> None:
        try:
            returned = call()
            if inspect.isawaitable(returned):
                returned = asyncio.run_coroutine_threadsafe(_awaited(returned), _lasting_loop()).result()
            outcome.set_result((returned, None))
        except BaseException as error:
            outcome.set_result((None, error))

    with _starting:
        _lasting_loop()
    threading.Thread(target=work, daemon=True).start()
    return outcome


async def _awaited(pending: Awaitable[Any]) -> Any:
    try:
        return await pending
    except SystemExit as error:  # it would end the loop
        raise RuntimeError(f"the function called exit({error.code})") from None


_starting = threading.Lock()


@cache
def _lasting_loop() -> asyncio.AbstractEventLoop:
    """The one event loop for the team's async code, whose clients are tied to the first loop they use."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="heedbench-functions", daemon=True).start()
    return loop
