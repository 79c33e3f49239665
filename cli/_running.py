"""Running from the command line: once, or again at each save."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..analysis.gate import find_baseline
from ..core import HeedbenchError, InputError, RunOptions, load_config, suite_file
from ..generation import Limits, first_requests
from ..generation.planning import CheckedRun, check_run, is_demo
from ..report import changes_summary, first_run_summary
from ..store import writing_to
from ._flows import end_run, start_slow_things
from ._output import note, print_evaluation, print_markdown
from ._watching import WatchedFiles

if TYPE_CHECKING:
    from ..flows import Evaluation

DEMO_ENDING = """
This measures nothing: so small a sample of so small a model only shows that the pipeline works.
To measure your own model, type:

    heedbench run --model NAME --base-url http://localhost:8000/v1"""


def checked_run(options: RunOptions, config: Path | None) -> tuple[str, CheckedRun]:
    """Return the store's location and the checked run. Mistakes show here, before anything slow starts."""
    configuration = load_config(config)
    return configuration.store_or(options.store), check_run(options, configuration)


def run_once(options: RunOptions, config: Path | None, details: bool) -> int:
    """Run the evaluation, print its summary, and return the exit status."""
    is_first_run = is_demo(options) and not (details or options.run_options().keys() - {"store"})

    def show(evaluation: "Evaluation", _: Limits) -> None:
        if is_first_run and evaluation.run_id:
            print_markdown(first_run_summary(evaluation.store, evaluation.run_id))
        else:
            print_evaluation(evaluation, details)

    status = _run(*checked_run(options, config), show)
    if is_demo(options) and not status:
        print(DEMO_ENDING)
    return status


def run_at_each_save(options: RunOptions, config: Path | None, details: bool) -> None:
    """Run now, and again whenever a file that the run read is saved, until Ctrl-C.

    The budget and the limit on requests hold for all the tries together.
    """
    files, tries = WatchedFiles(), _Tries(options, details)
    for path, _ in filter(None, map(suite_file, options.suites)):
        files.add(path)
    try:
        while True:
            try:
                with files.noting_reads():
                    checked = checked_run(tries.options, config)
                _run(*checked, tries.show)
            except HeedbenchError as error:
                if not isinstance(error, InputError) and Limits.of(options) != Limits():
                    raise  # what this try spent is unknown
                note(f"heedbench: {error}")
            note("Waiting for a save. Ctrl-C stops.")
            files.wait_for_a_save()
    except KeyboardInterrupt:
        note("Stopped watching.")


@dataclass
class _Tries:
    options: RunOptions  # for the next try, with what is left of the limits
    details: bool
    last_run_id: str | None = None

    def show(self, evaluation: "Evaluation", left: Limits) -> None:
        limits = {"budget": left.dollars, "max_requests": left.requests}
        self.options = self.options.model_copy(
            update={name: max(0, limit) for name, limit in limits.items() if math.isfinite(limit)}
        )
        print_evaluation(evaluation, self.details)
        if evaluation.run_id and evaluation.figures:
            if self.last_run_id:
                print_markdown(changes_summary(evaluation.store, self.last_run_id, evaluation.run_id))
            self.last_run_id = evaluation.run_id
        if self.options.budget is not None:
            note(f"${self.options.budget:,.4f} of the budget is left.")


def _run(location: str, checked: CheckedRun, show: Callable[["Evaluation", Limits], None]) -> int:
    if name := checked.options.baseline:
        find_baseline(location, name, checked.planned_results)
    with writing_to(location) as store, first_requests(store, checked):
        start_slow_things()
        from ..flows import evaluate_checked

        return end_run(lambda: evaluate_checked(location, checked, show))
