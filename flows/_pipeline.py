"""The DAG.

    plan ─► for each model and suite: generate.map ─► judge.map ─► check.map ─► validate ─► materialize

`report` follows in `_outcome.conclude`, once the gate has decided and the summary has been shown.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

from prefect import allow_failure, tags, unmapped
from prefect.futures import PrefectFuture
from prefect.runtime import flow_run

from ..core import Description, RunOptions
from ..expectations import load_validator
from ..generation import CellGroup, Job, Limits, take_early_start
from ..generation.planning import CheckedRun, Origin
from ..report import load_report_libraries
from ..store import Store
from ..tasks.check.task import check
from ..tasks.generate import generate
from ..tasks.judge import judge
from ..tasks.materialize import materialize, tabulate
from ..tasks.plan import plan
from ..tasks.shared import sharing
from ..tasks.step import StepFailed
from ..tasks.validate import validate
from ..tasks.workers import scoring_process, start_workers
from ._labels import listed, tags_of
from ._pacing import Pacing
from ._progress import progress

# A smaller result is tabulated with the others at the end, which costs far less than one by one.
FEWEST_ANSWERS_TO_TABULATE_EARLY = 2000
GROUPS_OF_A_LARGE_RESULT = 30  # an audit has one for each thousand conversations

Steps = list[PrefectFuture[Any]]


@dataclass(frozen=True)
class FinishedRun:
    run_id: str
    jobs: list[Job]
    left: Limits  # of its budget and its limit on requests
    cannot_chat: str | None  # a server's words, if it says that a model is no chat model
    fell_short: bool  # some step failed


def run_pipeline(
    store: Store, checked: CheckedRun, trigger: str, limits: Limits | None = None
) -> FinishedRun:
    options, early = checked.options, take_early_start()
    suites = [found.suite.description for _, found, _ in checked.entries]
    with sharing(store, checked) as run, _scoring_process(suites):
        with tags(*tags_of(((r["model"], r["suite"]) for r in checked.planned_results), options.tags)):
            run_id = plan(Origin(trigger, flow_run.id, early and early.run_id))
        jobs, steps = list(run.jobs.values()), Steps()
        with (
            start_workers(store, jobs, limits or Limits.of(options), options, early) as run.workers,
            progress(lambda: run.workers.progress, sum(job.size for job in jobs)),
        ):
            pacing = Pacing(jobs, all_at_once=options.batch)
            for of_result in pacing:
                groups, result = [job.group for job in of_result], of_result[0].result
                with _tagged(groups[0], options):
                    generated = list(generate.map(groups))
                    judged = list(judge.map(groups, _after(generated))) if result.judge else []
                    scored = list(check.map(groups, _after(judged or generated)))
                named = _label(groups[0]), run_id
                validated = _submit(validate, *named, [result.id], after=scored)
                steps += [*generated, *judged, *scored, validated]
                if sum(job.size for job in of_result) >= FEWEST_ANSWERS_TO_TABULATE_EARLY:
                    steps.append(_submit(tabulate, *named, result.id, after=[validated]))
                pacing.follow(generated, result.model.address.name)
            failures = _wait_for(steps)
        materialize(run_id)
    cannot_chat = next((failure.cannot_chat for failure in failures if failure.cannot_chat), None)
    return FinishedRun(run_id, jobs, run.workers.left, cannot_chat, bool(failures))


def score_stored_answers(
    store: Store,
    run_id: str,
    groups: Sequence[CellGroup],
    jobs: Sequence[Job] = (),
    options: RunOptions | None = None,
) -> None:
    """Run the steps after `generate` on answers that are in the store already.

    Only the judges of `jobs` are asked anything. The results are validated together, which costs far less.
    """
    options, steps, labels = options or RunOptions(), Steps(), {}
    with_a_judge = {job.result.id for job in jobs if job.result.judge}
    is_large = len(groups) >= GROUPS_OF_A_LARGE_RESULT * len({group.result_id for group in groups})
    with sharing(store) as run, _scoring_process():
        run.jobs.update({job.group: job for job in jobs})
        with start_workers(store, list(jobs), Limits.of(options), options, is_large=is_large) as run.workers:
            for result_id, of_result in groupby(groups, lambda group: group.result_id):
                own = list(of_result)
                labels[result_id] = _label(own[0])
                with _tagged(own[0], options):
                    judged = list(judge.map(own, unmapped(None))) if result_id in with_a_judge else []
                    steps += [*judged, *check.map(own, _after(judged) or unmapped(None))]
            label = listed(list(labels.values()))
            _wait_for([*steps, _submit(validate, label, run_id, list(labels), after=steps)])
        if is_large:
            scoring_process.stop()  # the tables need the validator's 400 MB. It starts again for the report
        materialize(run_id)


def _submit(step: Any, *arguments: object, after: Steps) -> PrefectFuture[Any]:
    return step.submit(*arguments, wait_for=_after(after))


def _after(steps: Steps) -> list[Any]:
    """Mark steps to wait for even if they fall short, so that what they stored is scored and validated."""
    return [allow_failure(step) for step in steps]


def _wait_for(steps: Steps) -> list[StepFailed]:
    """Wait for the steps, and return the failures of those that fell short.

    Any other error is raised: the first in order, which caused the rest.
    """
    failures = []
    for step in steps:
        try:
            step.result()
        except StepFailed as failure:
            failures.append(failure)
    return failures


def _label(group: CellGroup) -> str:
    return " ".join(group.names[:2])


def _tagged(group: CellGroup, options: RunOptions) -> AbstractContextManager[object]:
    """Tag the mapped steps that are submitted in the block. The last steps of a run go without tags.

    A task with tags asks the server for their limits, and waits seconds if it is busy recording other tasks.
    """
    return tags(*tags_of([group.names[:2]], options.tags))


@contextmanager
def _scoring_process(suites: Sequence[Description] = ()) -> Iterator[None]:
    scoring_process.prepare(load_validator, partial(load_report_libraries, suites))  # while the requests run
    try:
        yield
    except BaseException:
        scoring_process.stop()
        raise
