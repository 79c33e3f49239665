"""read: store the conversations in an audit's logs as its answers, and record the run."""

from ..exchange.logs import CheckedAudit, store_logs
from ..generation.planning import Origin
from .shared import shared
from .step import step


@step("read")
def read(audit: CheckedAudit, origin: Origin) -> str:
    """Store the logs' conversations, add a job for each group to `shared().jobs`, and return the run's id.

    It is one step for all files, since the pairs of one conversation may stand in several.
    """
    run = shared()
    stored = store_logs(run.store, audit, origin)
    run.jobs.update({job.group: job for job in stored.jobs})
    return stored.run_id
