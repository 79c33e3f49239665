"""What differs when a deployment, and not a person, starts a flow."""

import os
import signal
from pathlib import Path

from prefect.client.schemas import FlowRun
from prefect.context import FlowRunContext

from ..core import Config, InputError, when_orphaned

SERVE_PID = "HEEDBENCH_SERVE_PID"


def deployed_run() -> FlowRun | None:
    context = FlowRunContext.get()
    return context.flow_run if context and context.flow_run and context.flow_run.deployment_id else None


def store_for(config: Config, given: str | None) -> str:
    location = config.store_or(given)
    if deployed_run() and "://" not in location and not Path(location).expanduser().is_absolute():
        raise InputError(
            f"A deployed run needs an absolute or s3:// store, not {location!r}: "
            "a worker may delete its working folder, and the replies with it."
        )
    return location


def end_with_serve() -> None:
    """End this process if the `serve` that started it dies.

    A restarted `serve` resumes its runs, so a run that went on without it would buy the same replies.
    """
    if parent := os.environ.get(SERVE_PID):
        when_orphaned(int(parent), lambda: os.kill(os.getpid(), signal.SIGTERM))
