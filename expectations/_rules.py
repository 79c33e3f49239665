"""What must hold of a cell before it reaches the marts, and what to do where it does not."""

from dataclasses import dataclass
from typing import Any

_RESCORE = "Run it again: stored replies are reused, and the scores are written afresh."
_REPORT = "This is a fault in heedbench or in the suite: please report it."


@dataclass(frozen=True)
class Rule:
    name: str
    expectation: str  # the class in great_expectations.expectations
    arguments: dict[str, Any]  # `column` is one of the frame's
    problem: str
    advice: str


def _true(name: str, column: str, problem: str, advice: str) -> Rule:
    return Rule(name, "ExpectColumnValuesToBeInSet", {"column": column, "value_set": [True]}, problem, advice)


def _between(name: str, column: str, low: float, high: float | None, problem: str, advice: str) -> Rule:
    bounds = {"column": column, "min_value": low, "max_value": high}
    return Rule(name, "ExpectColumnValuesToBeBetween", bounds, problem, advice)


def rules(samples: int, allow_unanswered: float) -> list[Rule]:
    return [
        _true("schema", "schema_matches", "its stored files do not have the store's schema", _RESCORE),
        Rule("unique_keys", "ExpectColumnValuesToBeUnique", {"column": "key"}, "rows occur twice", _RESCORE),
        _true("planned_rows", "as_planned", "rows are missing, or were not planned", _RESCORE),
        _between("samples", "samples", samples, samples, f"turns do not have {samples} samples", _RESCORE),
        # A range check passes NULL, so this one is needed beside it.
        Rule(
            "scores_not_null",
            "ExpectColumnValuesToNotBeNull",
            {"column": "extreme"},
            "scores are NULL",
            _REPORT,
        ),
        _between("scores_in_range", "extreme", 0, 1, "scores lie outside 0 to 1", _REPORT),
        _between(
            "instructions_never_fall", "instructions_added", 0, None, "a chat loses instructions", _REPORT
        ),
        _between(
            "one_served_model",
            "served_models",
            0,
            1,
            "its replies came from more than one model ({served})",
            "The model changed behind its name: ask afresh with a new --snapshot.",
        ),
        _between(
            "answered",
            "unanswered_share",
            0,
            allow_unanswered,
            "{unanswered} requests have no answer",
            "{cause} Run it again to ask for only those, or let them score 0 with --allow-unanswered.",
        ),
    ]
