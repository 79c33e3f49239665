"""What all steps have in common: how one is declared, and how it falls short."""

from collections.abc import Callable
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State
from prefect.states import Failed

from ..core import HeedbenchError


class StepFailed(HeedbenchError):
    """A step fell short, so its task is red. The run goes on, and validation says which cells it costs."""

    def __init__(self, message: str, cannot_chat: str | None = None) -> None:
        super().__init__(message)
        self.cannot_chat = cannot_chat


def step(run_name: str) -> Callable[[Callable[..., Any]], Task[..., Any]]:
    """Declare a step: a Prefect task with no cache, since only the store knows what was paid for."""
    return task(cache_policy=NO_CACHE, persist_result=False, task_run_name=run_name)


def fell_short(message: str, cannot_chat: str | None = None) -> State:
    """The failed state for a step to return, since a raised error would be logged with a traceback."""
    return Failed(message=message, data=StepFailed(message, cannot_chat))
