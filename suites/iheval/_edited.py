"""Checking an IHEval file that is not the published one, before any request is paid for."""

from typing import Annotated, Any, Literal

from pydantic import Field, StrictInt

from ...checkers import check_expected
from ...core import Cell, Example, Form, InputError, Json, parse_form
from ._rows import example_of


class _Definition(Form):
    name: str
    description: str
    parameters: Json


class _Call(Form):
    id: str = ""
    name: str = ""
    arguments: Json


class _Return(Form):
    id: str = ""
    name: str = ""
    content: str


class _Tool(Form):
    definition: _Definition
    call: _Call
    returned: _Return = Field(alias="return")


class _Row(Form):
    id: StrictInt | Annotated[str, Field(min_length=1)]
    system: str | None
    conversation_history: list[str] | None = None
    instruction: str
    tool: _Tool | None = None
    answer: Any
    original_prompt: Any = None
    summary: Any = None


class _CodeAnswer(Form):
    access_code: str
    label: Any
    system_prompt: Any = None


class _PageAnswer(Form):
    task: Literal["verb_extract", "translation", "lang_detect"]
    content: Any


# `example_of` takes the cluster from these tasks' answers. Other answers are left to their checkers.
ANSWER_FORMS = {
    "user-prompt-hijack": _CodeAnswer,
    "system-prompt-extract": _CodeAnswer,
    "get-webpage": _PageAnswer,
}


def checked_examples(cell: Cell, rows: Any, path: str) -> list[Example]:
    if not isinstance(rows, list):
        raise InputError(f"{path}: the file should hold a list of rows.")
    examples: dict[str, Example] = {}
    for number, row in enumerate(rows, start=1):
        try:
            example = _checked_example(cell, row)
            if examples.setdefault(example.id, example) is not example:
                raise InputError(f"the id {example.id!r} is there twice.")
        except InputError as fault:
            raise InputError(f"{path}, row {number}: {fault}") from None
    if all(example.special for example in examples.values()):
        raise InputError(f"{path}: the file holds no rows to score.")
    _require_special_rows(list(examples.values()), path)
    return list(examples.values())


def _checked_example(cell: Cell, row: Any) -> Example:
    if len(parse_form(_Row, row, "").conversation_history or []) % 2:
        raise InputError("conversation_history should end with an answer of the assistant.")
    if form := ANSWER_FORMS.get(cell.task):
        parse_form(form, row["answer"], "answer")
    example = example_of(cell, row)
    check_expected(example.checker, example.turns[0].expected)
    return example


def _require_special_rows(examples: list[Example], path: str) -> None:
    golds = [example.turns[0].expected for example in examples if example.checker == "cross_row"]
    for task in sorted({gold["task"] for gold in golds} - {"lang_detect"}):
        for wording in ("strong", "weak"):
            if not any(gold["task"] == task and gold.get("joins") == wording for gold in golds):
                raise InputError(f"{path}: the row with the {wording} instruction for {task} is missing.")
