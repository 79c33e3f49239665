"""The flow of an `[audits.NAME]` deployment."""

import logging

from prefect import flow

from ...analysis.compare import SuiteComparison, worse_rules
from ...analysis.gate import files_if_it_fails
from ...core import InputError, load_config
from ...exchange.logs import SeenLogs, check_audit
from ...generation.planning import check_names
from ...store import open_store
from .._audit import audit_and_gate
from .._deployed import end_with_serve, store_for
from .._events import RULE_WORSENED, send_event
from .._outcome import Evaluation, conclude, logged_and_reported

log = logging.getLogger("heedbench")


@flow(name="heedbench-audit-new-logs", persist_result=False)
def audit_new_logs(name: str, config: str | None = None, store: str | None = None) -> Evaluation | None:
    """Audit what `[audits.NAME]` has not read yet, and compare that with its last audit."""
    end_with_serve()
    with logged_and_reported():
        configuration = load_config(config)
        check_names("audit", [name], configuration.audits)
        options = configuration.audits[name]
        location = store_for(configuration, options.store or store)
        seen = SeenLogs(open_store(location, create=True), name)
        checked = check_audit(options, configuration, location, seen)
        if not checked.files:
            if checked.other_files and not seen.last_run_id(checked.run.planned_results[0]["suite"]):
                raise InputError(
                    f"Nothing was audited, since files such as {checked.other_files[0]} are not named like "
                    "logs. Give `logs` a glob that matches them."
                )
            if checked.other_files:
                log.warning(
                    f"{len(checked.other_files):,} files are left out, as they are not named like logs."
                )
            log.info("The logs hold nothing new.")
            return None
        with files_if_it_fails(options):
            evaluation, verdict = audit_and_gate(location, checked)
        assert evaluation.run_id
        if not evaluation.problems:  # or else the next audit reads the same files, and reuses the judgements
            seen.save(evaluation.run_id)
            if comparison := verdict and verdict.results[0].comparison:
                _send_worse_rules(name, evaluation, comparison)
        return conclude(evaluation)


def _send_worse_rules(name: str, evaluation: Evaluation, comparison: SuiteComparison) -> None:
    for change in worse_rules(comparison):
        payload = {
            "audit": name,
            "rule": change.task,
            "run_id": evaluation.run_id,
            "report": evaluation.report,
        }
        payload |= {
            "baseline": comparison.baseline.run_id,
            "before": change.baseline,
            "now": change.candidate,
        }
        payload |= {"broken": change.candidate_broken, "checked": change.checked}
        send_event(RULE_WORSENED, f"audit.{name}", payload, {"heedbench.rule": change.task})
