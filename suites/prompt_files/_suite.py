"""A file of prompts as a suite. It asks each prompt as it stands, and adds nothing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ...checkers import allowed_code, file_with_checkers, find_checker, python_checks
from ...checkers.own_prompt import check_function
from ...core import (
    Cell,
    CellTraits,
    Example,
    InputError,
    ModelTraits,
    Suite,
    SuiteCode,
    UserCode,
    parse_form,
    read_records,
)
from .._building import DEFAULT_PARAMS, Cells, hashed_suite
from ..files import Images
from ._description import given_description, usual_description
from ._row import Row, read_row


def is_prompt_file(path: Path) -> bool:
    """Whether the first row has `checker` and `expected`. Any fault is left to the reader of chats."""
    try:
        first = next((row for _, row in read_records(path, keep_going=True) if isinstance(row, dict)), {})
    except InputError:
        return False
    return {"checker", "expected"} <= {key.strip().lower() for key in first}


def load_prompt_file(path: Path, given: Sequence[UserCode]) -> list[Suite]:
    """Load a suite for each name in the column `suite`. Rows can use no Python but the `given` files."""
    by_suite: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    for place, record in read_records(path, noun="prompt"):
        try:
            row = read_row(record)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        by_suite[row.suite].append((place, row))
    suites = []
    for name, rows in by_suite.items():
        suite = _suite(path.stem, rows, path.absolute().parent, _code_of(rows, path, given))
        apart = replace(suite, name=f"{path.stem}:{name}", arm=name.partition("+")[2] or None)
        suites.append(apart if len(by_suite) > 1 else suite)
    return suites


def _code_of(rows: list[tuple[str, Row]], path: Path, given: Sequence[UserCode]) -> SuiteCode | None:
    checks = dict.fromkeys(check for _, row in rows for check in python_checks(row.checker, row.expected))
    try:
        checker_file = rows[0][1].checker_code or file_with_checkers((row.checker for _, row in rows), given)
        code = allowed_code(checker_file, (file for file, _ in checks), given)
        if code:
            for file, function in checks:
                check_function(code.check_files[file], function)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return code


def _suite(name: str, rows: list[tuple[str, Row]], folder: Path, code: SuiteCode | None) -> Suite:
    (first_place, first), images = rows[0], Images()
    parse_form(ModelTraits, {"request": first.params}, first_place)
    examples: dict[Cell, dict[str, Example]] = defaultdict(dict)
    for place, row in rows:
        try:
            if (row.params, row.checker_code) != (first.params, first.checker_code):
                raise InputError(f"`suite_params` and `checker_code` should be those of {first_place}.")
            find_checker(row.checker, code).check_expected(row.expected)
            example = row.example(images, folder)
            # A cell has one checker, so rows that name no task have a task for each checker.
            cell = row.cell if "task" in row.model_fields_set else row.cell._replace(task=row.checker)
            _add(example, examples[cell], cell)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    cells: Cells = {cell: (CellTraits(), list(by_id.values())) for cell, by_id in examples.items()}
    cap = {} if "max_completion_tokens" in first.params else {"max_tokens": DEFAULT_PARAMS["max_tokens"]}
    given = first.suite_description
    description = given_description(given, first_place) if given else usual_description(cells)
    suite = hashed_suite(name, cap | first.params, cells, description, images.by_name)
    return replace(suite, code=code)


def _add(example: Example, others: dict[str, Example], cell: Cell) -> None:
    if example.id in others:
        raise InputError(
            f"the cell {cell} has the prompt {example.id!r} twice. Give each row its own `example_id`."
        )
    if (checker := next(iter(others.values()), example).checker) != example.checker:
        raise InputError(
            f"the cell {cell} already has the checker {checker!r}. Give this row another `task`."
        )
    others[example.id] = example
