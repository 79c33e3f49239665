"""Finding a checker by its name: in a user's code, or else in one of this folder's packages."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import ModuleType

from ..core import Answer, InputError, Json, Score, SuiteCode, UserCode, packages_in, suggestion
from ._checker import Checker
from ._code import allowed_code, python_checks, read_code


def find_checker(name: str, code: SuiteCode | None = None) -> Checker:
    own = _checkers_in(code.checkers.load()) if code and code.checkers else {}
    known = built_in_checkers() | own
    if name not in known:
        raise InputError(f"unknown checker {name!r}.{suggestion(name, known)}")
    return known[name]


@cache
def built_in_checkers() -> dict[str, Checker]:
    return {name: found for family in packages_in(__name__) for name, found in _checkers_in(family).items()}


def file_with_checkers(names: Iterable[str], given: Sequence[UserCode]) -> str | None:
    """Find the given file that defines one of these checkers, for rows that name no file.

    Returns None if all are built in, or if no given file has one.
    """
    own = set(names) - built_in_checkers().keys()
    return next((code.location for code in given if own and own & _checkers_in(code.load()).keys()), None)


def check_cell(checker: str, answers: Sequence[Answer], code: Iterable[str | Path] = ()) -> list[Score]:
    """A score for each answer of one cell, in order. An answer whose text is None scores 0 throughout.

    `code` names the files that hold the checker, if it is your own, or the functions of `python` checks.
    """
    allowed = None
    if given := read_code(code):
        files = (file for answer in answers for file, _ in python_checks(checker, answer.expected))
        allowed = allowed_code(file_with_checkers([checker], given), files, given)
        answers = [replace(answer, code=allowed) for answer in answers]
    return find_checker(checker, allowed).check(answers)


def check_expected(checker: str, expected: Json) -> None:
    """Raise InputError unless the checker can judge answers against `expected`."""
    find_checker(checker).check_expected(expected)


def _checkers_in(module: ModuleType) -> dict[str, Checker]:
    return {value.name: value for value in vars(module).values() if isinstance(value, Checker)}
