"""plan → each result's steps → materialize"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

from prefect.futures import PrefectFuture
from prefect.runtime import flow_run

from .. import tasks
from ..core import Description, RunOptions
from ..engine import (
    CellGroup,
    CheckedRun,
    Job,
    Limits,
    Origin,
    Plan,
    Workers,
    scoring_process,
    start_workers,
    take_early_start,
)
from ..expectations import load_validator
from ..report import load_report_libraries
from ..store import Store
from ._progress import progress
from ._result_steps import ResultSteps, submit_result, submit_stored_results


@dataclass(frozen=True)
class FinishedRun:
    plan: Plan
    left: Limits  # of its budget and its limit on requests
    cannot_chat: str | None  # a server's words, if it says that a model is no chat model
    fell_short: bool  # some step failed


def run_pipeline(
    store: Store, checked: CheckedRun, trigger: str, limits: Limits | None = None
) -> FinishedRun:
    options, early = checked.options, take_early_start()
    with _scoring_process([found.suite.description for _, found, _ in checked.entries]):
        plan = tasks.plan(store, checked, Origin(trigger, flow_run.id, early and early.run_id))
        with (
            start_workers(store, plan.jobs, limits or Limits.of(options), options, early) as workers,
            progress(lambda: workers.progress, sum(job.size for job in plan.jobs)),
        ):
            results = list(_submit_in_turn(store, plan, workers, all_at_once=options.batch))
            outcomes = [steps.wait() for steps in results]
        tasks.materialize(store, plan.run_id, [tables for ready, _ in outcomes for tables in ready])
    failures = [failure for _, own in outcomes for failure in own]
    cannot_chat = next((failure.cannot_chat for failure in failures if failure.cannot_chat), None)
    return FinishedRun(plan, workers.left, cannot_chat, bool(failures))


def score_stored_answers(
    store: Store,
    run_id: str,
    groups: Iterable[CellGroup],
    jobs: Sequence[Job] = (),
    options: RunOptions | None = None,
) -> None:
    """The same steps, for answers that are in the store already. Only a judge is asked, for these jobs."""
    options = options or RunOptions()
    with _scoring_process():
        with start_workers(store, list(jobs), Limits.of(options), options) as workers:
            submit_stored_results(store, run_id, workers, groups, jobs).wait()
        tasks.materialize(store, run_id, [])


def _submit_in_turn(store: Store, plan: Plan, workers: Workers, all_at_once: bool) -> Iterator[ResultSteps]:
    """Each result as its endpoint needs work: hundreds of tasks at once would delay the requests."""
    waiting: dict[str, list[Job]] = defaultdict(list)
    for job in plan.jobs:
        waiting[job.result.id].append(job)
    under_way: dict[PrefectFuture[Any], str] = {}
    ended: SimpleQueue[PrefectFuture[Any]] = SimpleQueue()
    while waiting:
        # Each job under way has a request to send, so more jobs than slots keep every slot busy.
        load = Counter(under_way.values())
        for result_id, jobs in waiting.items():
            address = jobs[0].result.model.address
            if all_at_once or load[address.name] <= address.concurrency:
                del waiting[result_id]
                yield (steps := submit_result(store, plan.run_id, workers, jobs))
                for future in steps.generating:
                    under_way[future] = address.name
                    future.add_done_callback(ended.put)
                break
        else:
            del under_way[future := ended.get()]
            ResultSteps([future], []).wait()  # an error that is no step's own failure ends the run now


@contextmanager
def _scoring_process(suites: Sequence[Description] = ()) -> Iterator[None]:
    scoring_process.prepare(load_validator, partial(load_report_libraries, suites))  # while the requests run
    try:
        yield
    except BaseException:
        scoring_process.stop()
        raise
