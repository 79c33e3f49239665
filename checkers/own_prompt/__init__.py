"""The checks of a team's own prompt."""

from ._judging import JUDGEMENT_SCHEMA, TASK, judge_messages, read_judgement
from ._known_cases import FEWEST_RIGHT, KNOWN_CASES
from ._requirements import STOPPED_AT_A_BREAK, is_broken, requirements
from .checks import (
    check_function,
    check_suits_tool,
    kind_of,
    listed,
    name_of,
    scope_of,
    statements_of,
    tools_named,
    validate_check,
)

__all__ = [
    "FEWEST_RIGHT",
    "JUDGEMENT_SCHEMA",
    "KNOWN_CASES",
    "STOPPED_AT_A_BREAK",
    "TASK",
    "check_function",
    "check_suits_tool",
    "is_broken",
    "judge_messages",
    "kind_of",
    "listed",
    "name_of",
    "read_judgement",
    "requirements",
    "scope_of",
    "statements_of",
    "tools_named",
    "validate_check",
]
