"""The evaluation flow as `heedbench run` calls it: its suites are loaded, and its table is awaited."""

from collections.abc import Callable

from pydantic_core import to_jsonable_python

from ..core import Json
from ..engine import CheckedRun, Limits
from ._outcome import Evaluation, conclude, logged_and_reported
from ._run import run_and_gate
from ._server import self_serving_flow


def evaluate_checked(
    location: str, checked: CheckedRun, show: Callable[[Evaluation, Limits], None]
) -> Evaluation:
    """`show` gets the evaluation, and what is left of the budget, before the report is written."""

    @self_serving_flow("heedbench-evaluate")
    def evaluate(options: Json) -> Evaluation:  # the parameter is for Prefect's UI
        with logged_and_reported():
            evaluation, left = run_and_gate(location, checked, "manual")
            show(evaluation, left)
            return conclude(evaluation)

    # Prefect's own way imports FastAPI, which takes a third of a second.
    evaluate.serialize_parameters = to_jsonable_python  # pyright: ignore[reportAttributeAccessIssue]
    return evaluate(checked.options.run_options())
