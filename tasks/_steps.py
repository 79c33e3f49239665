"""The steps of a run. Rows travel through the store; only keys pass between tasks."""

from concurrent.futures import Executor

from prefect import task
from prefect.cache_policies import NO_CACHE

from .. import engine, expectations, warehouse
from ..engine import Draft, Generated, Job, Origin, Plan, Session, Sheet
from ..report import build_report
from ..store import Store, paths
from ..warehouse import Tabulated

# The store is the only cache: it knows what was paid for, and Prefect does not.
step = task(cache_policy=NO_CACHE, persist_result=False)
job_step = task(cache_policy=NO_CACHE, persist_result=False, task_run_name="generate {job.sheet.label}")


@step
def plan(store: Store, draft: Draft, origin: Origin) -> Plan:
    return engine.plan_run(store, draft, origin)


@job_step
def generate(job: Job, session: Session) -> Generated:
    return session.generate(job)


@step
def check(done: Generated | Sheet, store: Store, sidecar: Executor | None) -> None:
    sheet = done.sheet if isinstance(done, Generated) else done
    if sidecar:
        sidecar.submit(engine.score_sheet, store, sheet).result()
    else:
        engine.score_sheet(store, sheet)


@step
def validate(result_id: str, store: Store, run_id: str, sidecar: Executor) -> None:
    sidecar.submit(expectations.validate_result, store, run_id, result_id).result()


@step
def tabulate(result_id: str, store: Store, run_id: str, sidecar: Executor) -> Tabulated:
    return sidecar.submit(warehouse.tabulate, store, run_id, result_id).result()


@step
def materialize(store: Store, run_id: str, ready: list[Tabulated]) -> None:
    warehouse.materialize(store, run_id, ready)


@step
def report(store: Store, run_id: str, sidecar: Executor) -> str:
    """Write the run's HTML report to the store, and say where it is."""
    store.write_bytes(paths.report(run_id), sidecar.submit(build_report, store.url, run_id).result().encode())
    return f"{store.url}/{paths.report(run_id)}"
