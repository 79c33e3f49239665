"""What `serve` does, as it starts, about the flow runs that were due or under way when it last ended."""

from datetime import UTC, datetime
from uuid import UUID

from prefect import get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.states import Cancelled, Failed, Scheduled

from .._scheduled import RESUMED, flow_runs_of, is_fresh_from_a_schedule

_CANCELLED = [StateType.CANCELLING, StateType.CANCELLED]
_CUT_SHORT = [StateType.PENDING, StateType.RUNNING, StateType.CRASHED, *_CANCELLED]


def skip_missed_times(deployment_id: UUID) -> int:
    """Cancel the deployment's scheduled runs whose time has passed, and return their number.

    Prefect makes a schedule's runs ahead of time, and would start all of these at once.
    """
    past = flow_runs_of(
        deployment_id,
        state={"type": {"any_": [StateType.SCHEDULED]}},
        expected_start_time={"before_": datetime.now(UTC)},
    )
    missed = list(filter(is_fresh_from_a_schedule, past))
    with get_client(sync_client=True) as client:
        for run in missed:
            skipped = Cancelled(name="Skipped", message="Its time passed while nothing was serving it.")
            client.set_flow_run_state(run.id, skipped, force=True)
    return len(missed)


def resume_interrupted(deployment_id: UUID) -> None:
    """Schedule a new flow run for each interrupted one, whose concurrency lease may have been lost."""
    cut_short = flow_runs_of(deployment_id, state={"type": {"any_": _CUT_SHORT}})
    with get_client(sync_client=True) as client:
        for run in filter(_was_interrupted, cut_short):
            successor = client.create_flow_run_from_deployment(
                deployment_id,
                parameters=run.parameters,
                state=Scheduled(scheduled_time=run.expected_start_time),
                tags=run.tags,
                idempotency_key=f"{RESUMED}{run.id}",
            )
            client.set_flow_run_state(run.id, Failed(message=f"Resumed as {successor.name}."), force=True)
        # A slot whose lease was lost is never given back, and would block the deployment for good.
        freed = GlobalConcurrencyLimitUpdate(active_slots=0)
        client.update_global_concurrency_limit(f"deployment:{deployment_id}", freed)


def _was_interrupted(run: FlowRun) -> bool:
    """Whether a run that was cut short should resume: not if a person cancelled it.

    Prefect's runner also cancels its runs as it shuts down, and those do resume.
    """
    return run.state_type not in _CANCELLED or "shutting down" in ((run.state and run.state.message) or "")
