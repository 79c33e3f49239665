"""Where a run's requests are sent from, and its answers scored. The flow's steps are the same everywhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from ...core import RunOptions
from ...generation import EarlyStart, Job, Limits
from ...generation.asking import Generated, Progress, Session
from ...store import Store
from ._dask import DaskWorkers, dask_workers
from ._scoring_process import scoring_process, shared_with_a_helper


@dataclass(frozen=True)
class LocalWorkers:
    """Requests go out from this process, and answers are scored in the scoring process."""

    session: Session
    compute: Callable[..., Any]  # given a function and its arguments

    @property
    def progress(self) -> Progress:
        return self.session.progress

    @property
    def left(self) -> Limits:
        return self.session.left

    def ask(self, work: Callable[[Session, Job], Generated], job: Job) -> Generated:
        return work(self.session, job)

    def store_replies(self) -> None:
        self.session.store_replies()


Workers = LocalWorkers | DaskWorkers


@contextmanager
def start_workers(
    store: Store,
    jobs: list[Job],
    limits: Limits,
    options: RunOptions,
    early: EarlyStart | None = None,
    *,
    is_large: bool = False,
) -> Iterator[Workers]:
    """Start the run's workers, on Dask or on this machine.

    `is_large` says that so many answers are waiting to be scored that a second process should help.
    """
    if options.dask:
        reached: frozenset[str] = frozenset()
        if early:
            early.finish()
            limits, reached = early.session.left, early.session.reached
        with dask_workers(options.dask, store, jobs, limits, reached) as workers:
            yield workers
    else:
        with (
            early.session if early else Session(store, [], limits, options.batch) as session,
            shared_with_a_helper() if is_large else nullcontext(scoring_process.run) as compute,
        ):
            session.add_jobs(jobs)
            yield LocalWorkers(session, compute)
