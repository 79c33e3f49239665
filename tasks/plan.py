"""plan: record in the store what the run is going to do."""

from ..generation.planning import Origin, plan_run
from .shared import shared
from .step import step


@step("plan")
def plan(origin: Origin) -> str:
    """Record the run, add a job for each model, task and setting to `shared().jobs`, and return its id."""
    run = shared()
    assert run.checked
    planned = plan_run(run.store, run.checked, origin)
    run.jobs.update({job.group: job for job in planned.jobs})
    return planned.run_id
