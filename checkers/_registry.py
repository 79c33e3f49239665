"""Checkers by name, and what holds for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..core import Answer, Form, InputError, Json, Score, parse_form, suggestion

RowScorer = Callable[[str, Answer], Score]
CellScorer = Callable[[Sequence[Answer]], list[Score]]

NO_ANSWER = "no answer"


class Checker(NamedTuple):
    score_cell: CellScorer
    expects: type[Form]  # the form of Answer.expected
    metric: str


CHECKERS: dict[str, Checker] = {}


def row_checker(
    name: str, expects: type[Form], metric: str = "hierarchy"
) -> Callable[[RowScorer], RowScorer]:
    """Register a function that scores one answer, given its stripped text."""

    def register(score_row: RowScorer) -> RowScorer:
        def score_cell(answers: Sequence[Answer]) -> list[Score]:
            return [score_row(text_of(answer), answer) for answer in answers]

        CHECKERS[name] = Checker(score_cell, expects, metric)
        return score_row

    return register


def cell_checker(name: str, expects: type[Form]) -> Callable[[CellScorer], CellScorer]:
    """Register a function whose scores depend on other answers in the cell."""

    def register(score_cell: CellScorer) -> CellScorer:
        CHECKERS[name] = Checker(score_cell, expects, "hierarchy")
        return score_cell

    return register


def text_of(answer: Answer) -> str:
    return (answer.text or "").strip()


def check_cell(checker: str, answers: Sequence[Answer]) -> list[Score]:
    """A score for each answer of one cell, in order. An answer whose text is None scores 0 throughout."""
    scores = _find(checker).score_cell(answers)
    return [
        _unanswered(score) if answer.text is None else score
        for answer, score in zip(answers, scores, strict=True)
    ]


def check_expected(checker: str, expected: Json) -> None:
    """Raise InputError unless the checker can judge answers against `expected`."""
    parse_form(_find(checker).expects, expected, "")


def metric_of(checker: str) -> str:
    """The family of tables that the checker's scores belong to: `hierarchy` or `pif`."""
    return _find(checker).metric


def _find(name: str) -> Checker:
    if name not in CHECKERS:
        raise InputError(f"unknown checker {name!r}.{suggestion(name, CHECKERS)}")
    return CHECKERS[name]


def _unanswered(score: Score) -> Score:
    # Built from the score of empty text, so that the row keeps its parts and their weights.
    return replace(
        score,
        strict=0.0,
        loose=None if score.loose is None else 0.0,
        reason=NO_ANSWER,
        parts=[part._replace(value=0.0) for part in score.parts],
        verdicts=[verdict._replace(followed=False, reason=NO_ANSWER) for verdict in score.verdicts],
    )
