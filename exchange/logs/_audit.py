"""Checking an audit's options, and finding its suite and files. Every check that costs nothing is here."""

from importlib.util import find_spec
from pathlib import Path

from ...core import AuditOptions, Config, InputError, ModelTraits, store_location
from ...endpoints import Address, Model
from ...generation.planning import CheckedRun, Selection, with_judge_model
from ...store import open_store
from ...suites.own_prompt import logged_suite
from ..exports import check_failures_file
from ._files import LogFile, find_log_files
from ._seen import SeenLogs


class CheckedAudit:
    """An audit's checked options, with its run and its files.

    Not a dataclass, which Prefect would walk through, file by file, as a task's parameter.
    """

    def __init__(
        self, options: AuditOptions, run: CheckedRun, files: list[LogFile], others: list[str]
    ) -> None:
        self.options = options
        self.run = run  # of one result, whose model is only a name
        self.files = files
        self.other_files = others  # those in its folders that are not named like logs


def check_audit(
    options: AuditOptions, config: Config, location: str, seen: SeenLogs | None = None
) -> CheckedAudit:
    """Check an audit's options, and find its files.

    A scheduled audit gives `seen`. It then takes only new records, and its default baseline is its last
    audit.
    """
    run = _checked_run(options, config, is_scheduled=seen is not None)
    ours = [_resolved(own) for own in (location, options.save_failures) if own]
    files, others = find_log_files(options.logs, ours, may_be_empty=seen is not None)
    if logged := next((file for file in files if file.url in ours), None):
        raise InputError(f"{logged.name} is one of the logs. Give --save-failures another name.")
    if seen:
        files = seen.unseen(files)
        last = seen.last_run_id(run.planned_results[0]["suite"])
        options = options.model_copy(update={"baseline": options.baseline or last})
    return CheckedAudit(options, CheckedRun(options, run.entries), files, others)


def check_scheduled_audits(config: Config, location: str) -> None:
    """Check the configured audits at start-up, before any fires. Their logs need not be there yet."""
    for name, options in config.audits.items():
        try:
            if set(name) & set("/%&><"):
                raise InputError("Prefect takes none of / % & > < in a name.")
            _checked_run(options, config, is_scheduled=True)
            find_log_files(options.logs, may_be_empty=True)
            open_store(options.store or location, create=True)
        except InputError as error:
            raise InputError(f"audits.{name}: {error}") from None


def _checked_run(options: AuditOptions, config: Config, is_scheduled: bool) -> CheckedRun:
    path = Path(options.suite).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path}: an audit's suite is a YAML file with `rules`.")
    if options.dask and (options.batch or not find_spec("distributed")):
        raise InputError("--dask needs heedbench's `dask` extra, and cannot be combined with --batch.")
    for name in ("fail_on_drop", "allow_inconclusive"):
        if getattr(options, name) and not (options.baseline or is_scheduled):
            raise InputError(f"--{name.replace('_', '-')} needs --baseline, such as `previous`.")
    if options.save_failures:
        check_failures_file(options.save_failures)
    suite = logged_suite(path, options.by, options.judge)
    selection = with_judge_model(Selection(suite, dict(suite.examples)), config, options)
    model = Model(options.model, options.model, Address("logs"), ModelTraits())
    return CheckedRun(options, [(model, selection, 1)])


def _resolved(location: str) -> str:
    return (
        location.rstrip("/") if "://" in location else str(Path(store_location(location, Path())).resolve())
    )
