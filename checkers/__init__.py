"""Pure scoring functions: text in, scores and reasons out."""

from ..core import Answer, Part, Score, Verdict

# Importing a module registers its checkers.
from . import _access_code, _cross_row, _format_rules, _requirements, _tasks  # noqa: F401
from ._instructions import check_instruction
from ._pif import pif
from ._registry import check_cell, check_expected, metric_of

# Stored with every run. Raise it with any change that can move a score.
CHECKER_VERSION = "1"

__all__ = [
    "CHECKER_VERSION",
    "Answer",
    "Part",
    "Score",
    "Verdict",
    "check_cell",
    "check_expected",
    "check_instruction",
    "metric_of",
    "pif",
]
