"""Generating on a Dask worker, which shares nothing with the flow but the store."""

import math

from ..engine import Allowance, Generated, Job, Session
from ..store import open_store
from ._steps import job_step


@job_step
def generate_on_worker(job: Job, location: str, allowance: Allowance | Generated) -> Generated:
    """`allowance` is the lane's share, or the lane's previous job, which says what is left of it."""
    from distributed import Event

    store = open_store(location)
    left = allowance.left if isinstance(allowance, Generated) else allowance
    started = Event(f"heedbench-{job.sheet.answers}")
    if started.is_set():
        # Dask repeats a job whose worker died, and what that worker had spent is unknown.
        left = Allowance(*(limit if math.isinf(limit) else 0 for limit in (left.dollars, left.requests)))
        if store.exists(job.sheet.answers):
            return Generated(job.sheet, left, cannot_chat=None)
    started.set()
    with Session(store, [job], left) as session:
        return session.generate(job)
