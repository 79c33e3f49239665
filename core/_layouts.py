"""The three ways in which a suite's results are shown: plain, as a hierarchy, or as long chats."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Split(NamedTuple):
    """A table that takes a suite's first figure apart in a way that `split_by` cannot."""

    title: str
    table: str
    level: str  # the column that it is split by
    value: str  # the column that has the figure


@dataclass(frozen=True)
class Layout:
    """How the results of one kind of suite are shown. The report and the summaries know only these fields."""

    metric: str = "none"  # stored with each cell, for the SQL of the tables that only this kind has
    has_chat_tables: bool = False
    always_by_task: bool = False  # its tasks are listed even if it has only one
    scores_table: str = "scores"  # the table with a row for each answer
    falls_short: str = "counted AND strict < 1"  # picks that table's rows that lack full marks
    meaning: str = ""  # what its first figure means, for the key under a ranking
    curves_note: str = ""  # stands under its charts
    prints_splits: bool = True  # a run's summary shows its splits
    unshown_splits: Sequence[str] = ()  # the splits that the report leaves out
    more_splits: Sequence[Split] = ()
    # Settings of its first figure, and contrasts, that have a key of their own name in a run's `results`.
    result_keys: Sequence[str] = ()
    published_titles: Mapping[str, str] = field(default_factory=dict)  # of metrics that are no figure


HIERARCHY_LAYOUT = Layout(
    "hierarchy",
    always_by_task=True,
    unshown_splits=("variant",),  # each task has variants of its own
    result_keys=("reference", "aligned", "conflict", "gap"),
)
CHAT_LAYOUT = Layout(
    "pif",
    has_chat_tables=True,
    scores_table="pif_scores",
    falls_short="pif < 1",
    meaning="The share of the instructions given so far that an answer follows.",
    curves_note="Only the longer chats reach the later turns. "
    "An answer with no instruction in force scores 100%.",
    prints_splits=False,
    more_splits=(Split("instructions in force", "pif_by_instruction_count", "instructions", "pif"),),
    published_titles={
        "pif_4_4": "PIF-4-4",
        "pif_turn_1": "PIF at turn 1",
        "pif_turn_20": "PIF at turn 20",
        "pif_minus_scattered": "Repeated less scattered",
    },
)
