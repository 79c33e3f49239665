"""The evaluation flow."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, cast

from prefect.states import Completed
from pydantic_core import to_jsonable_python

from ..analysis.gate import files_if_it_fails
from ..core import Json, RunOptions, load_config, parse_form
from ..generation import Limits
from ..generation.planning import CheckedRun, check_run
from ._deployed import deployed_run, end_with_serve, store_for
from ._outcome import Evaluation, conclude, logged_and_reported
from ._run import run_and_gate
from ._scheduled import is_overtaken, scheduled_time
from ._server import self_serving_flow

Names = list[str] | str


@dataclass(frozen=True)
class _Command:
    """What `heedbench run` has ready before the flow starts, and a flow's parameters could not carry."""

    location: str
    checked: CheckedRun
    show: Callable[[Evaluation, Limits], None]


_command: ContextVar[_Command | None] = ContextVar("command", default=None)


# A deployment can set only the parameters that are listed here, so each field of RunOptions has one.
@self_serving_flow("heedbench-evaluate")
def evaluate(
    models: Names | None = None,
    suites: Names | None = None,
    *,
    config: str | Path | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    moved_from: Names | None = None,
    code: Names | None = None,
    data: str | None = None,
    tasks: Names | None = None,
    settings: Names | None = None,
    limit: int | None = None,
    samples: int | None = None,
    vision: bool | None = None,
    concurrency: int | None = None,
    snapshot: str | None = None,
    allow_unanswered: float | None = None,
    dry_run: bool | None = None,
    budget: float | None = None,
    max_requests: int | None = None,
    batch: bool | None = None,
    dask: str | None = None,
    defences: Names | None = None,
    judge: str | None = None,
    attacker: str | None = None,
    split: Literal["train", "eval"] | None = None,
    max_tokens: int | None = None,
    max_turns: int | None = None,
    tags: Any = None,
    baseline: str | None = None,
    fail_on_drop: Any = None,
    fail_under: float | None = None,
    allow_inconclusive: bool | None = None,
    stop_early: bool | None = None,
    junit: str | None = None,
    markdown: str | None = None,
    save_failures: str | Path | None = None,
    store: str | Path | None = None,
) -> Evaluation:
    """Evaluate models on suites. The parameters are the options of `heedbench run`.

    Raises IncompleteRun, after storing all there is, if a cell is incomplete or invalid.
    """
    given = {name: value for name, value in locals().items() if value is not None and name != "config"}
    end_with_serve()
    if (deployed := deployed_run()) and is_overtaken(deployed):
        # Prefect ends a flow run in the state that it returns. No caller sees it, as a schedule has none.
        return cast(Evaluation, Completed(name="Skipped", message="A later time of its schedule has come."))
    with logged_and_reported():
        if command := _command.get():
            evaluation, left = run_and_gate(command.location, command.checked, "manual")
            command.show(evaluation, left)
        else:
            evaluation = _check_and_run(given, config)
        return conclude(evaluation)


def evaluate_checked(
    location: str, checked: CheckedRun, show: Callable[[Evaluation, Limits], None]
) -> Evaluation:
    """Call the flow `evaluate` on a run that is already checked, so that its suites are not loaded again.

    `show` gets the evaluation, and what is left of the budget, before the report is written.
    """
    token = _command.set(_Command(location, checked, show))
    try:
        return evaluate(**checked.options.run_options())
    finally:
        _command.reset(token)


def _check_and_run(given: Json, config: str | Path | None) -> Evaluation:
    deployed = deployed_run()
    scheduled = deployed and scheduled_time(deployed)
    options = parse_form(RunOptions, {"snapshot": scheduled} | to_jsonable_python(given), "")
    with files_if_it_fails(options):
        configuration = load_config(config)
        location, checked = store_for(configuration, options.store), check_run(options, configuration)
    trigger = "schedule" if scheduled else "deployment" if deployed else "manual"
    return run_and_gate(location, checked, trigger)[0]
