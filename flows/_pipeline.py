"""plan → generate.map → check.map → validate → materialize → report"""

from concurrent.futures import Executor

from prefect import unmapped
from prefect.runtime import flow_run

from .. import tasks
from ..engine import (
    Allowance,
    Draft,
    Generated,
    Job,
    Origin,
    Session,
    Sheet,
    estimate_run,
    estimate_summary,
    sidecar,
)
from ..expectations import load_validator
from ..report import load_report_libraries, summarize_run
from ..store import Store, open_store
from ._dask import fan_out_on_dask
from ._outcome import Ended, Evaluation
from ._progress import progress


def run_pipeline(location: str, draft: Draft, trigger: str, allowance: Allowance | None = None) -> Ended:
    options, allowance = draft.options, allowance or Allowance.of(draft.options)
    if options.dry_run:
        return Ended(Evaluation(None, location, estimate_summary(estimate_run(location, draft))), allowance)
    store = open_store(location, create=True)
    with sidecar() as pool:
        for load in (load_validator, load_report_libraries):  # while the requests run
            pool.submit(load)
        plan = tasks.plan(store, draft, Origin(trigger, flow_run.id))
        if options.dask:
            generated, left = fan_out_on_dask(store, plan.jobs, allowance, options.dask)
        else:
            generated, left = _fan_out(store, plan.jobs, allowance, pool, options.batch)
        evaluation = publish(store, plan.run_id, [job.sheet for job in plan.jobs], pool)
    return Ended(evaluation, left, next((done.cannot_chat for done in generated if done.cannot_chat), None))


def _fan_out(
    store: Store, jobs: list[Job], allowance: Allowance, pool: Executor, use_batches: bool
) -> tuple[list[Generated], Allowance]:
    session = Session(store, jobs, allowance, use_batches)
    with session, progress(lambda: session.answered, sum(job.size for job in jobs)):
        generating = tasks.generate.map(jobs, unmapped(session))
        checking = tasks.check.map(generating, unmapped(store), unmapped(pool))
        generated = [future.result() for future in generating]
    checking.result()
    return generated, session.left


def publish(store: Store, run_id: str, sheets: list[Sheet], pool: Executor) -> Evaluation:
    """From scored sheets to the marts and the report."""
    result_ids = sorted({sheet.result_id for sheet in sheets})
    tasks.validate.map(result_ids, unmapped(store), unmapped(run_id), unmapped(pool)).result()
    tasks.materialize(store, run_id)
    summary = summarize_run(store.url, run_id)
    report = tasks.report(store, run_id, pool)
    return Evaluation(run_id, store.url, summary.markdown, report, summary.problems, summary.results)
