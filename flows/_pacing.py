"""When each result's steps are submitted.

Prefect gives each task a thread, and its only limit is one for all tasks. With none, a hundred results would
start thousands of threads. With one, a stalled endpoint would take every thread and hold up the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from prefect.futures import PrefectFuture

from ..generation import Job
from ..tasks.step import StepFailed


class Pacing:
    """Gives the jobs of one result at a time, as soon as its endpoint needs work."""

    def __init__(self, jobs: Iterable[Job], all_at_once: bool) -> None:
        self._all_at_once = all_at_once
        self._waiting: dict[str, list[Job]] = defaultdict(list)
        for job in jobs:
            self._waiting[job.result.id].append(job)
        self._under_way: Counter[str] = Counter()  # `generate` steps, by endpoint
        self._ended: SimpleQueue[tuple[PrefectFuture[Any], str]] = SimpleQueue()

    def __iter__(self) -> Iterator[list[Job]]:
        while self._waiting:
            if result_id := next(filter(self._may_start, self._waiting), None):
                yield self._waiting.pop(result_id)
            else:
                step, endpoint = self._ended.get()
                self._under_way[endpoint] -= 1
                with suppress(StepFailed):  # any other error ends the run now
                    step.result()

    def follow(self, generating: Iterable[PrefectFuture[Any]], endpoint: str) -> None:
        for step in generating:
            self._under_way[endpoint] += 1
            step.add_done_callback(lambda ended: self._ended.put((ended, endpoint)))

    def _may_start(self, result_id: str) -> bool:
        """Whether the result's endpoint needs more work, or every result is to start at once.

        Each job under way has a request to send, so more jobs than slots keep every slot busy.
        """
        address = self._waiting[result_id][0].result.model.address
        return self._all_at_once or self._under_way[address.name] <= address.concurrency
