"""What a checker is, and the decorators that make one. Built-in checkers and users' are made alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from ..core import Answer, Json, Part, Score, Statement, parse_form

RowScorer = Callable[[str, Answer], Score | bool | float]
CellScorer = Callable[[Sequence[Answer]], list[Score]]

NO_ANSWER = "no answer"


@dataclass(frozen=True)
class Checker:
    name: str
    score_cell: CellScorer
    expects: type[BaseModel] | None = None  # the form of Answer.expected
    version: str = "1"  # stored with every run. Raise it with any change that can move a score
    keeps_whitespace: bool = False  # it sees an answer with the whitespace round it
    statements: Callable[[Answer], Sequence[Statement]] | None = None  # what a judge must first decide
    metric: str = "hierarchy"
    scores_unanswered: bool = False  # it gives its own verdicts on an answer whose text is None

    def check(self, answers: Sequence[Answer]) -> list[Score]:
        """Score each answer of one cell, in order. An answer whose text is None scores 0 throughout."""
        return [
            _unanswered(score) if answer.text is None and not self.scores_unanswered else score
            for answer, score in zip(answers, self.score_cell(answers), strict=True)
        ]

    def check_expected(self, expected: Json) -> None:
        if self.expects:
            parse_form(self.expects, expected, "")


def checker(
    name: str, expects: type[BaseModel] | None = None, **settings: Any
) -> Callable[[RowScorer], Checker]:
    """Make a checker of a function that scores one answer, given its text. `settings` are Checker's fields.

    The function returns a Score, a truth value, or a number from 0 to 1.
    """

    def make(score_row: RowScorer) -> Checker:
        def score_cell(answers: Sequence[Answer]) -> list[Score]:
            untrimmed = settings.get("keeps_whitespace")
            return [_as_score(score_row((a.text or "") if untrimmed else text_of(a), a)) for a in answers]

        return Checker(name, score_cell, expects, **settings)

    return make


def cell_checker(
    name: str, expects: type[BaseModel] | None = None, **settings: Any
) -> Callable[[CellScorer], Checker]:
    """Make a checker of a function that scores a whole cell, where answers depend on each other."""
    return lambda score_cell: Checker(name, score_cell, expects, **settings)


def text_of(answer: Answer) -> str:
    return (answer.text or "").strip()


def _as_score(outcome: Any) -> Score:
    if isinstance(outcome, Score):
        return outcome
    if not isinstance(outcome, bool | int | float):
        raise TypeError(f"it returned {type(outcome).__name__}, not a Score, a truth value or a number")
    return Score(float(outcome), None, f"scores {float(outcome):g}", [Part("strict", float(outcome))])


def _unanswered(score: Score) -> Score:
    # Built from the score of empty text, so that the row keeps its parts and their weights.
    return replace(
        score,
        strict=0.0,
        loose=None if score.loose is None else 0.0,
        reason=NO_ANSWER,
        parts=[part._replace(value=0.0) for part in score.parts],
        followed_loosely=[False for _ in score.followed_loosely],
        verdicts=[verdict._replace(followed=False, reason=NO_ANSWER) for verdict in score.verdicts],
    )
