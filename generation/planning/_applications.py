"""Fitting a suite to a team's application, which may keep its own history and make its own calls."""

from collections.abc import Iterable

from ...core import Example, InputError, Suite
from ...endpoints import Model
from ...suites.own_prompt import (
    ABOUT_CALLS,
    with_single_turns,
    without_forged_history,
    without_rules_about_messages,
)


def as_it_reaches(model: Model, suite: Suite) -> Suite:
    """The suite without those parts of an own prompt's suite that cannot reach the model.

    Raises if its arm cannot reach the model, or if a rule is about calls that would not be seen.
    """
    description = suite.description
    if model.service and not model.takes_history and suite.arm:
        raise InputError(
            f"The model {model.name} is sent only the user's message, so the arm {suite.arm!r} cannot reach "
            "it. Deploy each prompt as a model of its own, and give the suite no `prompts` and no --defence."
        )
    if not description.is_specification:
        return suite
    if model.service:
        about_calls = [name for name, kind in description.rule_kinds.items() if kind in ABOUT_CALLS]
        if not model.service.calls and (unseen := [*about_calls, *description.conditional_rules]):
            raise InputError(
                f"The rule {unseen[0]!r} is about calls, and none of {model.name}'s would be seen. "
                "Give the model `calls`, the JMESPath of the calls in the service's reply."
            )
        suite = without_rules_about_messages(suite)
    if not model.takes_history:
        suite = without_forged_history(suite)
    return suite if model.takes_history or model.keeps_sessions else with_single_turns(suite)


def check_reach(model: Model, suite: Suite, examples: Iterable[Example]) -> None:
    """Raise if part of a benchmark cannot reach the model. Cut down, its scores would mean something else."""
    if suite.description.is_specification or not model.is_application:
        return
    for example in examples:
        roles = {message["role"] for turn in example.turns for message in turn.messages}
        unsent = {
            "tools": model.service and example.tools,
            "system messages": model.service and not model.takes_history and "system" in roles,
            "histories": not model.takes_history and roles & {"assistant", "tool"},
            "chats": not (model.takes_history or model.keeps_sessions) and len(example.turns) > 1,
        }
        if what := next((name for name, is_unsent in unsent.items() if is_unsent), None):
            raise InputError(
                f"The suite {suite.name} has {what}, which cannot reach the model {model.name}. "
                "Choose other tasks with --task, or test it on rules of your own."
            )
