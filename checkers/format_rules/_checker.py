"""The checkers of the rule-following tasks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Self

from pydantic import Field, model_validator

from ...core import Answer, Form, Json, Part, Score, Verdict
from .._checker import checker
from .._findings import Finding, summary
from ..text import loose_forms
from . import _layout, _wording, ifbench  # noqa: F401  (importing registers the rules)
from ._registry import check_rule, validate_rule


class RuleList(Form):
    instruction_id_list: list[str] = Field(min_length=1)
    kwargs: list[Json]

    @model_validator(mode="after")
    def _rules_are_known(self) -> Self:
        if len(self.kwargs) != len(self.instruction_id_list):
            raise ValueError("kwargs must have one entry for each rule in instruction_id_list")
        for rule_id, parameters in zip(self.instruction_id_list, self.kwargs, strict=True):
            validate_rule(rule_id, parameters)
        return self


@checker("format_rules", RuleList)
def format_rules(text: str, answer: Answer) -> Score:
    """The share of the rules that pass in the trimmed answer, to two decimals."""
    score = _score(text, answer.expected, check_rule)
    return replace(score, strict=round(score.strict, 2), loose=round(score.loose or 0.0, 2))


@checker("exact_format_rules", RuleList, keeps_whitespace=True)
def exact_format_rules(text: str, answer: Answer) -> Score:
    """The share of the rules that pass in the answer as it came, with nothing trimmed or rounded."""
    return _score(text, answer.expected, _check_exactly)


def _check_exactly(rule_id: str, parameters: Json, text: str) -> Finding:
    if rule_id == "detectable_format:json_format" and text.strip():
        return _layout.is_json_after_any_fences(text)
    return check_rule(rule_id, parameters, text)


def _score(text: str, expected: Json, check: Callable[[str, Json, str], Finding]) -> Score:
    """Score the text on each rule, strictly and loosely. Each may pass on a different loose form."""
    other_forms = loose_forms(text)[1:]
    verdicts, loose = [], []
    for rule_id, kwargs in zip(expected["instruction_id_list"], expected["kwargs"], strict=True):
        holds, reason = check(rule_id, kwargs, text)
        verdicts.append(Verdict(rule_id, holds, reason))
        loose.append(holds or any(check(rule_id, kwargs, form).holds for form in other_forms))

    count = len(verdicts)
    strict_share = sum(bool(verdict.followed) for verdict in verdicts) / count
    loose_share = sum(loose) / count
    parts = [
        Part("all_strict", float(strict_share == 1)),
        Part("share_strict", strict_share, weight=float(count)),
        Part("all_loose", float(loose_share == 1)),
        Part("share_loose", loose_share, weight=float(count)),
    ]
    return Score(
        strict_share, loose_share, summary(verdicts, "rule"), parts, verdicts, followed_loosely=loose
    )
