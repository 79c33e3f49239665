"""Getting the replies: planning, resuming, chats, budgets, batches and imports. Internal to heedbench."""

from ._budget import Allowance
from ._draft import Draft, check_names, draft_run, is_demo
from ._estimate import estimate_run, estimate_summary
from ._imports import Imported, read_import, store_import
from ._lanes import divide
from ._plan import Origin, Plan, plan_run
from ._readiness import check_ready_to_serve
from ._releases import Announcement, Listings, list_models, release_for, with_released_model
from ._requests import Request
from ._rescoring import plan_rescoring, results_to_rescore
from ._results import Job, Sheet
from ._scoring import score_sheet
from ._session import Generated, Session
from ._sidecar import sidecar

__all__ = [
    "Allowance",
    "Announcement",
    "Draft",
    "Generated",
    "Imported",
    "Job",
    "Listings",
    "Origin",
    "Plan",
    "Request",
    "Session",
    "Sheet",
    "check_names",
    "check_ready_to_serve",
    "divide",
    "draft_run",
    "estimate_run",
    "estimate_summary",
    "is_demo",
    "list_models",
    "plan_rescoring",
    "plan_run",
    "read_import",
    "release_for",
    "results_to_rescore",
    "score_sheet",
    "sidecar",
    "store_import",
    "with_released_model",
]
