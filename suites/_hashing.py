"""A suite that is named by the hash of what it asks and expects."""

from collections.abc import Mapping
from pathlib import Path

from ..core import Cell, CellTraits, Example, Json, Suite, digest

Cells = dict[Cell, tuple[CellTraits, list[Example]]]


def hashed_suite(
    name: str, params: Json, cells: Cells, images: Mapping[str, Path | bytes] | None = None
) -> Suite:
    """Images count too, since messages name each one by the hash of its bytes."""
    examples = {cell: rows for cell, (_, rows) in cells.items()}
    hashes = {str(cell): digest([_content(example) for example in rows]) for cell, rows in examples.items()}
    traits = {cell: traits for cell, (traits, _) in cells.items()}
    return Suite(name, digest([params, hashes]), params, examples, traits, images or {})


def _content(example: Example) -> list[object]:
    turns = [[turn.number, turn.messages, turn.reminder, turn.expected] for turn in example.turns]
    return [example.id, example.cluster, example.checker, example.tools, turns]
