"""Doing a run's work on a Dask cluster, whose workers share nothing with this process but the store.

prefect-dask's task runner is not used, because it cannot keep an endpoint's limit or the budget. It runs each
task on any free worker, where it would have a limit and a budget of its own, and it repeats a dead worker's
task with its whole budget. So both would still have to be divided here, and each worker would also need to
reach the Prefect server, though ours listens only on 127.0.0.1. Instead the tasks stay in the flow's process,
and each sends its job to a worker together with what is left of its share.
"""

import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from ...core import InputError
from ...generation import CellGroup, Job, Limits
from ...generation.asking import Generated, Progress, Session
from ...store import Store
from ._shares import divide_among_workers

WORKER_WAIT_SECONDS = 60

T = TypeVar("T")
Work = Callable[[Session, Job], Generated]


class DaskWorkers:
    def __init__(
        self, client: Any, store: Store, jobs: list[Job], limits: Limits, reached: frozenset[str]
    ) -> None:
        self._client, self._store, self._reached = client, store, set(reached)
        shares = divide_among_workers(store, jobs, len(client.nthreads()), limits)
        self._jobs = {job.group: (index, job) for index, share in enumerate(shares) for job in share.jobs}
        self._limits = [share.limits for share in shares]
        self._in_use = [threading.Lock() for _ in shares]
        self._done: dict[CellGroup, Progress] = {}

    @property
    def progress(self) -> Progress:
        done = list(self._done.values())
        return Progress(sum(job.answered for job in done), sum(job.failed for job in done))

    @property
    def left(self) -> Limits:
        return Limits(sum(part.dollars for part in self._limits), sum(part.requests for part in self._limits))

    def ask(self, work: Work, job: Job) -> Generated:
        index, narrowed = self._jobs[job.group]
        with self._in_use[index]:
            arguments = work, self._store, narrowed, self._limits[index], frozenset(self._reached)
            done = self.compute(_ask_on_worker, *arguments)
            self._limits[index] = done.left
            self._reached |= done.reached
        # Only a job's first call counts in the progress: it gets the answers, and a second judges them.
        self._done.setdefault(job.group, Progress(job.size - done.unanswered, done.unanswered))
        return done

    def compute(self, work: Callable[..., T], *arguments: Any) -> T:
        return self._client.submit(work, *arguments, pure=False).result()

    def store_replies(self) -> None:
        """Do nothing, since a worker stores its replies before its job ends."""


def _ask_on_worker(work: Work, store: Store, job: Job, limits: Limits, reached: frozenset[str]) -> Generated:
    from distributed import Event

    started = Event(f"heedbench-{work.__name__}-{job.group.answers}")
    if started.is_set():
        # Dask repeats a job whose worker died, and what that worker had spent is unknown.
        limits = Limits(*(limit if math.isinf(limit) else 0 for limit in (limits.dollars, limits.requests)))
    started.set()
    with Session(store, [job], limits, reached=reached) as session:
        return work(session, job)


@contextmanager
def dask_workers(
    cluster: str, store: Store, jobs: list[Job], limits: Limits, reached: frozenset[str]
) -> Iterator[DaskWorkers]:
    import dask.config
    from distributed import Client

    local: dict[str, Any] = {"n_workers": min(4, max(2, os.cpu_count() or 1)), "threads_per_worker": 2}
    local |= {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with ExitStack() as stack:
        # The profiler's calls to sys._current_frames() can deadlock a worker on Python 3.11.
        stack.enter_context(dask.config.set({"distributed.worker.profile.enabled": False}))
        try:
            where: dict[str, Any] = local if cluster == "local" else {"address": cluster}
            client = Client(set_as_default=False, **where)
            stack.enter_context(client).wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask cluster with a worker answers at {cluster}: {error}") from None
        yield DaskWorkers(client, store, jobs, limits, reached)
