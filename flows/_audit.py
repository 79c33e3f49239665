"""The audit flow.

read ─► judge.map ─► check.map ─► validate ─► materialize ─► report
"""

import logging
from pathlib import Path
from typing import Any

from prefect.runtime import flow_run
from pydantic_core import to_jsonable_python

from ..analysis.gate import Gate, RunVerdict, files_if_it_fails, find_baseline
from ..core import AuditOptions, load_config, parse_form
from ..exchange.exports import save_failures
from ..exchange.logs import CheckedAudit, check_audit
from ..generation.planning import Origin
from ..store import writing_to
from ..tasks.read import read
from ..tasks.shared import sharing
from ._deployed import end_with_serve, store_for
from ._evaluate import Names
from ._labels import label_flow_run
from ._outcome import Evaluation, conclude, evaluation_of, logged_and_reported
from ._pipeline import score_stored_answers
from ._run import with_verdict
from ._server import self_serving_flow

log = logging.getLogger("heedbench")


@self_serving_flow("heedbench-audit")
def audit(
    logs: Names | Path,
    suite: str | Path,
    *,
    config: str | Path | None = None,
    model: str | None = None,
    sample: int | None = None,
    messages_at: str | None = None,
    by: Names | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    budget: float | None = None,
    max_requests: int | None = None,
    batch: bool | None = None,
    dask: str | None = None,
    tags: Any = None,
    save_failures: str | Path | None = None,
    baseline: str | None = None,
    fail_on_drop: Any = None,
    fail_under: float | None = None,
    allow_inconclusive: bool | None = None,
    junit: str | None = None,
    markdown: str | None = None,
    store: str | Path | None = None,
) -> Evaluation:
    """Score conversations from logs. The parameters are the options of `heedbench audit`.

    Raises IncompleteRun, after storing all there is, if a check fails or the judge gives no reply.
    """
    given = {name: value for name, value in locals().items() if value is not None and name != "config"}
    end_with_serve()
    with logged_and_reported():
        options = parse_form(AuditOptions, to_jsonable_python(given), "")
        with files_if_it_fails(options):
            configuration = load_config(config)
            location = store_for(configuration, options.store)
            evaluation, _ = audit_and_gate(location, check_audit(options, configuration, location))
        return conclude(evaluation)


def audit_and_gate(location: str, checked: CheckedAudit) -> tuple[Evaluation, RunVerdict | None]:
    options, planned = checked.options, checked.run.planned_results
    for warning in checked.run.warnings:
        log.warning(warning)
    gate = Gate(options, find_baseline(location, options.baseline, planned) if options.baseline else None)
    names = [(result["model"], result["suite"]) for result in planned]
    label_flow_run(names, options.tags)
    with writing_to(location) as store:
        with sharing(store) as run:
            run_id = read(checked, Origin("audit", flow_run.id))
        judged = [job for job in run.jobs.values() if job.result.judge]
        score_stored_answers(store, run_id, list(run.jobs), judged, options)
        verdict = None
        if checked.run.is_gated or options.junit or options.markdown:
            verdict = gate.verdict_on(store, run_id, run_id, is_last=True)
        if verdict and verdict.verdict:
            verdict.save(store, run_id)
        evaluation = evaluation_of(store, run_id, verdict)
        if options.save_failures:
            log.info(save_failures(store, run_id, options.save_failures, {}))
    return with_verdict(evaluation, verdict, options) if verdict else evaluation, verdict
