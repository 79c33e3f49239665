"""check: score a group's stored answers."""

from prefect.client.schemas.objects import State

from ...generation import CellGroup
from ..shared import shared
from ..step import fell_short, step
from ..workers import ProcessDied
from .scores import score_group


@step("check {group.label}")
def check(group: CellGroup, after: object) -> State | None:
    """Score the group, and fall short if a checker raises or crashes. `after` is the step to wait for."""
    try:
        errors = shared().workers.compute(score_group, shared().store, group)
    except ProcessDied as death:
        errors = [str(death)]
    return fell_short(errors[0]) if errors else None
