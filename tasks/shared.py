"""What one run's steps share, and Prefect should not copy or walk through as a parameter."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ..generation import CellGroup, Job
from ..generation.planning import CheckedRun
from ..store import Store
from ..warehouse import ResultTables
from .workers import Workers


@dataclass
class Shared:
    store: Store
    checked: CheckedRun | None  # None where stored answers are only scored again
    jobs: dict[CellGroup, Job] = field(default_factory=dict)  # `plan` fills it
    tables: list[ResultTables] = field(default_factory=list)  # `tabulate` fills it
    workers: Workers = field(init=False)  # the flow starts them, once the jobs are known


_current: ContextVar[Shared] = ContextVar("shared")  # Prefect gives each task's thread a copy of the context


@contextmanager
def sharing(store: Store, checked: CheckedRun | None = None) -> Iterator[Shared]:
    """Make a new Shared, which `shared()` gives to the steps that are called or submitted in this block."""
    token = _current.set(Shared(store, checked))
    try:
        yield _current.get()
    finally:
        _current.reset(token)


def shared() -> Shared:
    return _current.get()
