"""A second process for scoring, validation, tabulating and the report. It lasts from one run to the next.

In a thread they would compete with the requests for the interpreter, and leave the model's slots idle.
It does one thing at a time, which Great Expectations needs: its context is not safe to share.
"""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import chdir, contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

import fsspec
from loky import ProcessPoolExecutor

from ...core import HeedbenchError, when_orphaned

T = TypeVar("T")


class ProcessDied(HeedbenchError):
    """The scoring process ended in mid-work, as when a checker's library crashes."""


class ScoringProcess:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._working, self._starting = threading.Lock(), threading.Lock()

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        with self._working:  # so that a crash takes no other work with it
            surroundings = dict(os.environ), os.getcwd(), sys.path  # noqa: PTH109
            try:
                return self._started().submit(_run_in, surroundings, work, *arguments).result()
            except BrokenExecutor:
                self.stop()
                raise ProcessDied("The scoring process died.") from None

    def prepare(self, *loaders: Callable[[], object]) -> None:
        """Start the process, and load slow libraries there, without waiting."""
        with suppress(BrokenExecutor):  # `run` will say so
            for load in loaders:
                self._started().submit(load)

    def stop(self) -> None:
        with self._starting:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)

    def _started(self) -> ProcessPoolExecutor:
        # Unlike the standard pool, loky's does not run the user's script again in the child.
        # By default it would take the libraries that the child loads for a leak, and start it again.
        env = {"LOKY_MAX_MEMORY_LEAK_SIZE": "2e9"}
        with self._starting:
            self._pool = self._pool or ProcessPoolExecutor(
                1, initializer=_set_up, initargs=(os.getpid(),), env=env
            )
            return self._pool


scoring_process = ScoringProcess()


@contextmanager
def shared_with_a_helper() -> Iterator[Callable[..., Any]]:
    """Gives a function like `run`, which takes the scoring process or a second one, whichever is free."""
    helper, free = ScoringProcess(), SimpleQueue[ScoringProcess]()
    free.put(helper)
    free.put(scoring_process)

    def run(work: Callable[..., T], *arguments: Any) -> T:
        process = free.get()
        try:
            return process.run(work, *arguments)
        finally:
            free.put(process)

    try:
        yield run
    finally:
        helper.stop()


def _set_up(parent: int) -> None:
    os.nice(5)  # where cores are few, the requests and a starting server come first
    os.chdir("/")  # between jobs, since a run's folder may be deleted before the next one
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    when_orphaned(parent, lambda: os._exit(1))
    atexit.register(_end_at_once)


def _end_at_once() -> None:
    """Exit with no clean-up, as the standard pool's children do: unloading the libraries takes a second."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)


def _run_in(
    surroundings: tuple[dict[str, str], str, list[str]], work: Callable[..., T], *arguments: Any
) -> T:
    """Do the work with the parent's present surroundings.

    The parent's variables, folder and import path may have changed since this process started.
    """
    variables, folder, sys.path[:] = (
        surroundings[0],
        surroundings[1],
        dict.fromkeys(surroundings[2] + sys.path),
    )
    if variables != os.environ:
        os.environ.clear()
        os.environ.update(variables)
        if "s3fs" in sys.modules:
            fsspec.get_filesystem_class("s3").clear_instance_cache()
    with chdir(folder):
        return work(*arguments)
