"""From a run's options to its plan, and what it would cost."""

from ._applications import as_it_reaches
from ._checked_run import CheckedRun, Selection, arms_of, check_names, check_run, is_demo, with_judge_model
from ._estimate import estimate_rejudging, estimate_run
from ._estimate_summary import estimate_summary
from ._plan import (
    Origin,
    Plan,
    checker_versions,
    judging,
    plan_run,
    record_run,
    results_of,
    run_row,
    save_image,
)
from ._rescoring import Rejudging, plan_rescoring, results_to_rescore
from ._stored_results import stored_results

__all__ = [
    "CheckedRun",
    "Origin",
    "Plan",
    "Rejudging",
    "Selection",
    "arms_of",
    "as_it_reaches",
    "check_names",
    "check_run",
    "checker_versions",
    "estimate_rejudging",
    "estimate_run",
    "estimate_summary",
    "is_demo",
    "judging",
    "plan_rescoring",
    "plan_run",
    "record_run",
    "results_of",
    "results_to_rescore",
    "run_row",
    "save_image",
    "stored_results",
    "with_judge_model",
]
