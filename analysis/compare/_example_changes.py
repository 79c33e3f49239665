"""Which examples changed, for a caller that has the scores at hand and cannot wait for a whole comparison."""

from ...warehouse import sql
from ._edits import edits_between
from ._queries import QUERIES
from ._sides import Side


def example_changes_sql() -> str:
    """The query for each example's change. It reads a table `compared_scores`, as in compared_scores.sql."""
    return sql("example_changes", QUERIES)


def examples_pair(old: Side, new: Side) -> bool:
    """Whether an example's id means the same on both sides, and its score rests on the same rules."""
    edits = edits_between(old, new)
    return edits is not None and not (edits.lost or edits.added_rules)
