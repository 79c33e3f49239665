"""Format rules by id. A rule is a function of the text; its other parameters are what users may write."""

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, Field, create_model

from ...core import Form, InputError, Json, parse_form, suggestion
from .._findings import Finding, counted
from ..text import TooLongToSplit

RuleT = TypeVar("RuleT", bound=Callable[..., Finding])


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be blank")
    return text


# Strict, since rules get their parameters as written: "3" would not be turned into 3.
Count = Annotated[int, Field(strict=True, ge=0)]
Position = Annotated[int, Field(strict=True, ge=1)]
Percentage = Annotated[float, Field(strict=True, ge=0, le=100)]
Text = Annotated[str, Field(strict=True), AfterValidator(_not_blank)]
Texts = Annotated[list[Text], Field(min_length=1)]
Relation = Literal["less than", "at least"]

RULES: dict[str, Callable[..., Finding]] = {}
_NEEDS: dict[str, Callable[[], object]] = {}


def rule(rule_id: str, needs: Callable[[], object] | None = None) -> Callable[[RuleT], RuleT]:
    """Registers a rule. `needs` raises InputError if something that the rule requires is not installed."""

    def register(function: RuleT) -> RuleT:
        RULES[rule_id] = function
        if needs:
            _NEEDS[rule_id] = needs
        return function

    return register


def check_rule(rule_id: str, parameters: Json, text: str) -> Finding:
    if not text.strip():
        return Finding(False, "the answer is blank")
    try:
        return RULES[rule_id](text, **parameters)
    except TooLongToSplit as fault:
        return Finding(False, str(fault))


def validate_rule(rule_id: Any, parameters: Json) -> None:
    """Raise ValueError, as a form's validator should, unless the rule exists and takes these parameters."""
    if not isinstance(rule_id, str) or rule_id not in RULES:
        raise ValueError(f"unknown rule {rule_id!r}.{_rule_suggestion(str(rule_id))}")
    try:
        parse_form(_parameters_of(rule_id), parameters, rule_id)
        if rule_id in _NEEDS:
            _NEEDS[rule_id]()
    except InputError as error:
        raise ValueError(str(error)) from None


def compare(count: int, noun: str, relation: Relation | Literal["exactly"], limit: int) -> Finding:
    holds = {"less than": count < limit, "at least": count >= limit, "exactly": count == limit}[relation]
    return Finding(holds, f"{counted(count, noun)}, wanted {relation} {limit}")


def unless(faults: Iterable[str], otherwise: str) -> Finding:
    """Return a finding that fails with the first fault, or holds with the reason `otherwise` if none."""
    fault = next(iter(faults), None)
    return Finding(fault is None, fault or otherwise)


def _rule_suggestion(written: str) -> str:
    # A name without its group, such as `title`, is too short to resemble the whole id.
    whole_ids = [rule_id for rule_id in RULES if rule_id.endswith(f":{written}")]
    return suggestion(whole_ids[0] if whole_ids else written, RULES)


@cache
def _parameters_of(rule_id: str) -> type[Form]:
    _text, *parameters = inspect.signature(RULES[rule_id]).parameters.values()
    fields: dict[str, Any] = {parameter.name: (parameter.annotation, ...) for parameter in parameters}
    return create_model("Parameters", __base__=Form, **fields)
