"""Getting a command ready to call a flow, and saying how the flow ended."""

import logging
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from typer import Exit

from ._output import note, print_evaluation

if TYPE_CHECKING:
    from ..flows import Evaluation


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def prepare_for_flows(*, with_prefect: bool = False) -> None:
    """Set the environment for Prefect and Arrow, and send heedbench's log to standard error.

    Call it before Prefect is imported, since Prefect reads these variables only once.
    """
    os.environ.setdefault("DO_NOT_TRACK", "1")
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Arrow's keeps a heap for each thread
    if not with_prefect:  # Prefect would log a line for each task, and a traceback with each plain message
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    log = logging.getLogger("heedbench")
    log.handlers = [_Notes()]
    log.setLevel(logging.INFO)
    log.propagate = False


def start_slow_things() -> None:
    """Start the scoring process and any Prefect server of our own, so they load while Prefect is imported."""
    from ..expectations import load_validator
    from ..flows import start_server_early
    from ..tasks.workers import scoring_process

    scoring_process.prepare(load_validator)
    start_server_early()


def show_run(flow: Callable[[], "Evaluation"], details: bool) -> None:
    raise Exit(end_run(flow, lambda evaluation: print_evaluation(evaluation, details)))


def end_run(flow: Callable[[], "Evaluation"], show: Callable[["Evaluation"], None] | None = None) -> int:
    """Call the flow, say how it ended, and give the exit status."""
    from ..flows import IncompleteRun

    try:
        evaluation = flow()
    except IncompleteRun as incomplete:
        evaluation = incomplete.evaluation
    except BaseException as error:
        if not isinstance(error, Exception):
            note("Stopped. The replies that had arrived are stored, and the same command goes on from there.")
            raise Exit(1) from None
        raise
    if show:
        show(evaluation)
    if evaluation.report:
        note(f"Report: {evaluation.report}")
    for problem in evaluation.problems:
        note(f"heedbench: {problem}")
    return int(bool(evaluation.problems) or evaluation.verdict not in (None, "pass"))
