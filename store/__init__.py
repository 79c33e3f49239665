"""The store: Parquet files on fsspec. `paths` and `schemas` define its format. Internal to heedbench."""

from ._format_2 import with_todays_advice
from ._leases import purging, refuse_while_in_use, writing_to
from ._listings import FileInfo
from ._retracted import RetractedReplies, call_signature, results_on_retracted_replies
from ._runs import Files, StoredPlan, files_by_run, newest_tags, read_plan, retracted_runs, stored_plans
from ._store import FORMAT_VERSION, DamagedFile, Store, StoreError, open_store, parquet_bytes

__all__ = [
    "FORMAT_VERSION",
    "DamagedFile",
    "FileInfo",
    "Files",
    "RetractedReplies",
    "Store",
    "StoreError",
    "StoredPlan",
    "call_signature",
    "files_by_run",
    "newest_tags",
    "open_store",
    "parquet_bytes",
    "purging",
    "read_plan",
    "refuse_while_in_use",
    "results_on_retracted_replies",
    "retracted_runs",
    "stored_plans",
    "with_todays_advice",
    "writing_to",
]
