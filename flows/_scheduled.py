"""The flow runs that a schedule makes."""

from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun

from ..core import Json

RESUMED = "resume-"  # how the idempotency key of a flow run starts, if it goes on with an interrupted one


def scheduled_time(run: FlowRun) -> str | None:
    """When a schedule meant this run to start. A retry, or a resumed run, has the same time."""
    if "auto-scheduled" in run.tags and run.expected_start_time:
        return f"{run.expected_start_time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return None


def is_fresh_from_a_schedule(run: FlowRun) -> bool:
    """Whether a schedule made the run, and it is no retry or resumed run, which may have bought replies."""
    earlier_starts = run.run_count - 1 if run.state and run.state.is_running() else run.run_count
    is_resumed = (run.idempotency_key or "").startswith(RESUMED)
    return bool(scheduled_time(run)) and not (earlier_starts or is_resumed)


def is_overtaken(run: FlowRun) -> bool:
    """Whether a later run of the same schedule is due too, as after a long run or on a machine that slept.

    The model can only be asked as it is now, so all these runs would pay to measure the same thing.
    """
    if not (is_fresh_from_a_schedule(run) and run.deployment_id and run.expected_start_time):
        return False
    since = {"after_": run.expected_start_time, "before_": datetime.now(UTC)}
    due = flow_runs_of(run.deployment_id, expected_start_time=since)
    return any(
        other.id != run.id and scheduled_time(other) and other.created_by == run.created_by for other in due
    )


def flow_runs_of(deployment_id: UUID, **conditions: Json) -> list[FlowRun]:
    """A deployment's flow runs that meet these conditions of a FlowRunFilter, read page by page."""
    wanted = FlowRunFilter.model_validate({"deployment_id": {"any_": [deployment_id]}, **conditions})
    runs: list[FlowRun] = []
    with get_client(sync_client=True) as client:
        while page := client.read_flow_runs(flow_run_filter=wanted, offset=len(runs)):
            runs += page
    return runs
