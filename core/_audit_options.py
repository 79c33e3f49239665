"""The options of an audit, for the command line, `audit` and `[audits.NAME]`."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from ._forms import Count, Name, Names
from ._locations import path_from, store_location
from ._options import RunOptions

# A run's other options are about asking the tested model, which an audit does not do.
RUN_OPTIONS_OF_AN_AUDIT = (
    *("judge", "base_url", "api_key_env", "concurrency", "budget", "max_requests", "batch", "dask", "tags"),
    *("save_failures", "baseline", "fail_on_drop", "fail_under", "allow_inconclusive", "junit", "markdown"),
    "store",
)


class AuditOptions(RunOptions):
    logs: Names
    suite: Name
    model: Name = "production"
    sample: Count | None = None
    messages_at: Name | None = None
    by: Names = []

    @model_validator(mode="before")
    @classmethod
    def _refuse_options_of_runs(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key in RunOptions.model_fields and key not in RUN_OPTIONS_OF_AN_AUDIT:
                instead = {
                    "models": " Write `model`.",
                    "suites": " Write `suite`.",
                    "limit": " Write `sample`.",
                }
                raise ValueError(f"an audit has no option {key!r}.{instead.get(key, '')}")
        return data

    def relative_to(self, folder: Path) -> Self:
        logs = [store_location(location, folder) for location in self.logs]
        own = {"logs": logs, "suite": path_from(folder, self.suite)}
        return super().relative_to(folder).model_copy(update=own)


class ScheduledAudit(AuditOptions):
    cron: str
    timezone: str = "UTC"
