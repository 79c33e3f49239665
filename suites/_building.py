"""Making examples and suites. A suite's data hash covers what it asks and what it expects."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..checkers import Checker
from ..core import Cell, CellTraits, Contrast, Description, Example, Figure, Json, Suite, Turn, digest
from ._messages import message

Cells = dict[Cell, tuple[CellTraits, list[Example]]]
Prompt = str | list[Json]  # a user's message, or messages in OpenAI's form
DEFAULT_PARAMS = {"temperature": 0, "max_tokens": 2048}


def prompt_example(
    id: str | int, prompt: Prompt, checker: Checker | str, expected: Json | None = None, **fields: Any
) -> Example:
    """Make an example of one request. `fields` go to Example, such as `cluster`, `labels` or `tools`."""
    return chat_example(id, [(prompt, expected or {})], checker, **fields)


def chat_example(
    id: str | int, turns: Sequence[tuple[Prompt, Json]], checker: Checker | str, **fields: Any
) -> Example:
    """An example of several turns, each a prompt and what its checker expects."""
    asked = [
        Turn([message("user", prompt)] if isinstance(prompt, str) else prompt, expected, number)
        for number, (prompt, expected) in enumerate(turns, start=1)
    ]
    name = checker.name if isinstance(checker, Checker) else checker
    return Example(str(id), str(fields.pop("cluster", id)), name, asked, **fields)


def make_suite(
    examples: Mapping[Cell, Sequence[Example]] | Sequence[Example],
    figures: Sequence[Figure | Contrast] = Description.figures,
    *,
    params: Json | None = None,
    meanings: Mapping[str, str] | None = None,
) -> Suite:
    """Make a suite from each cell's examples, or from a plain list, which becomes its only cell.

    `params` add to the request's defaults, or override them.
    """
    by_cell = examples if isinstance(examples, Mapping) else {Cell("all"): examples}
    cells = {Cell(*cell): (CellTraits(), list(rows)) for cell, rows in by_cell.items()}
    params = DEFAULT_PARAMS | (params or {})
    if "max_completion_tokens" in params:
        del params["max_tokens"]
    return hashed_suite("", params, cells, Description(tuple(figures), meanings=meanings or {}))


def hashed_suite(
    name: str,
    params: Json,
    cells: Cells,
    description: Description,
    images: Mapping[str, Path | bytes] | None = None,
) -> Suite:
    """A suite with a hash of all its data.

    Images count too, since messages name each one by the hash of its bytes.
    """
    examples = {cell: rows for cell, (_, rows) in cells.items()}
    hashes = {str(cell): digest([_content(example) for example in rows]) for cell, rows in examples.items()}
    traits = {cell: traits for cell, (traits, _) in cells.items()}
    return Suite(name, digest([params, hashes]), params, examples, traits, images or {}, (), description)


def _content(example: Example) -> list[object]:
    turns = [[turn.number, turn.messages, turn.reminder, turn.expected] for turn in example.turns]
    results = [dict(example.tool_results)] if example.tool_results else []
    return [example.id, example.cluster, example.checker, example.tools, turns, *results]
