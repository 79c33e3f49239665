"""Flows that score answers which are already there, and so ask no model but a judge."""

from collections.abc import Sequence

from prefect.runtime import flow_run

from ..core import RunOptions
from ..exchange.imports import Imported, store_import
from ..generation import CellGroup, Job
from ..generation.planning import Origin, Rejudging, plan_rescoring, results_to_rescore
from ..store import Store, open_store, writing_to
from ..tasks.plan import plan
from ..tasks.shared import sharing
from ._labels import label_flow_run
from ._outcome import Evaluation, conclude, evaluation_of, logged_and_reported
from ._pipeline import score_stored_answers
from ._server import self_serving_flow


@self_serving_flow("heedbench-score")
def score(
    location: str,
    models: list[str],
    suites: list[str],
    allow_unanswered: float | None,
    code: Sequence[str] = (),
    rejudging: Rejudging | None = None,
) -> Evaluation:
    with logged_and_reported(), writing_to(open_store(location).url) as store:
        results = results_to_rescore(store, models, suites, code, only_judged=bool(rejudging))
        origin = Origin("score", flow_run.id)
        run_id, groups = plan_rescoring(store, results, origin, allow_unanswered, rejudging)
        if not rejudging:
            return _score(store, run_id, groups)
        return _score(store, run_id, groups, rejudging.jobs(store, run_id, groups), rejudging.options)


@self_serving_flow("heedbench-import")
def import_answers(location: str, imported: Imported) -> Evaluation:
    with logged_and_reported(), writing_to(location) as store:
        with sharing(store, imported.checked) as run:
            run_id = plan(Origin("import", flow_run.id))
        jobs = list(run.jobs.values())
        store_import(store, imported, jobs)
        return _score(store, run_id, list(run.jobs), jobs, imported.checked.options)


def _score(
    store: Store,
    run_id: str,
    groups: list[CellGroup],
    jobs: Sequence[Job] = (),
    options: RunOptions | None = None,
) -> Evaluation:
    label_flow_run((group.names[:2] for group in groups), options.tags if options else {})
    score_stored_answers(store, run_id, groups, jobs, options)
    return conclude(evaluation_of(store, run_id))
