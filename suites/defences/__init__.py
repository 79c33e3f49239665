"""Defences: changes to a suite's prompts, each of which makes another arm of the same examples."""

from ._authority import STATEMENT as AUTHORITY_STATEMENT
from ._defences import DEFENCES, with_defence
from ._delimit import marked_as_data
from ._reminder import LEAD as REMINDER_LEAD

__all__ = ["AUTHORITY_STATEMENT", "DEFENCES", "REMINDER_LEAD", "marked_as_data", "with_defence"]
