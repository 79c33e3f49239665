"""The viewer's pages. Each is a function that gathers what its template shows."""

from ._answer import answer
from ._answers import answers
from ._changes import changes, differences
from ._labels import disagreements, label, store_label
from ._scores import overview, result, runs, suite
from ._side_by_side import side_by_side

__all__ = [
    "answer",
    "answers",
    "changes",
    "differences",
    "disagreements",
    "label",
    "overview",
    "result",
    "runs",
    "side_by_side",
    "store_label",
    "suite",
]
