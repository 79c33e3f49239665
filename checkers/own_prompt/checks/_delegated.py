"""Checks that something else decides: the team's own function, or a judging model."""

import inspect
import re
from collections.abc import Callable
from copy import deepcopy
from typing import Annotated, Any

from pydantic import AfterValidator

from ....core import Answer, HeedbenchError, InputError, Statement, StatementAt, UserCode, describe_error
from ...format_rules import Text
from ._conversation import Conversation
from ._kinds import kind, listed
from ._outcomes import Holds, Outcome

_USUAL = ("answer", "calls", "messages")


def check_function(code: UserCode, name: str) -> Callable[..., Any]:
    """The function of a `python` check. Raises InputError unless it can be called as one."""
    function = code.function(name)
    by_place, by_name = _wanted_by(function)
    try:
        inspect.signature(function).bind(*by_place, **dict.fromkeys(by_name))
    except TypeError:
        raise InputError(
            "the function should take three arguments: answer, calls and messages. "
            "It may take `transcript` after them, or in their place."
        ) from None
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise InputError("the function should be a plain one, with no `async` or `yield`.")
    return function


def _wanted_by(function: Callable[..., Any]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names of the arguments that the function gets by position, and of those it gets by keyword."""
    names = tuple(inspect.signature(function).parameters)
    if "transcript" not in names:
        return _USUAL, ()
    if set(names) <= {*_USUAL, "transcript"}:
        return (), names
    return _USUAL[: names.index("transcript")], ("transcript",)


def _reference(text: str) -> str:
    """Check that the text looks like `file.py:function`. It may come from data, so no file is opened."""
    file, _, name = text.rpartition(":")
    if not file.lower().endswith(".py") or not name:
        raise ValueError(f"{text!r} should look like file.py:function.")
    return text


@kind("turn")
def function_agrees(
    conversation: Conversation, python: Annotated[Text, AfterValidator(_reference)]
) -> Outcome:
    """Ask the user's function. One that fails gives no verdict, so it stops the scoring."""
    answer, (file, _, name) = conversation.answer, python.rpartition(":")
    allowed = answer.code.check_files if answer.code else {}
    if file not in allowed:
        raise InputError(f"The check {name} is in {file!r}, which was not given as `code`.")
    function = check_function(allowed[file], name)
    by_place, by_name = _wanted_by(function)
    given = {wanted: _argument(wanted, conversation) for wanted in (*by_place, *by_name)}
    try:
        returned = function(*(given[key] for key in by_place), **{key: given[key] for key in by_name})
        return _on_last_step(conversation, *_read_returned(returned, name))
    except (Exception, SystemExit) as error:
        raise HeedbenchError(
            f"The Python check {name} failed on the example {answer.example_id}: "
            f"{conversation.safe(describe_error(error, conversation.masked))}. "
            "Mend it and run again: the replies are stored."
        ) from None


def _argument(name: str, conversation: Conversation) -> Any:
    """Make one argument of a `python` check. It is a copy, so changing it affects no other rule's verdict."""
    if name == "answer":
        return conversation.steps[-1].text.strip()
    if name == "calls":
        return [{"name": call.name, "arguments": call.arguments} for call in conversation.calls]
    if name == "messages":
        first_left_out = conversation.steps[-1 if conversation.at_call else 0]
        return deepcopy(conversation.transcript.messages[: first_left_out.number - 1])
    return deepcopy(conversation.transcript)


def _read_returned(returned: Any, name: str) -> Holds:
    match returned:
        case (None, str(reason)):
            return None, reason or f"{name} says that it does not apply"
        case (value, (str() | None) as reason):
            holds = _truth_of(value)
        case value:
            holds, reason = _truth_of(value), None
    return holds, reason or f"{name} says {'yes' if holds else 'no'}"


def _truth_of(value: Any) -> bool:
    """Raises TypeError for what Python takes as true though it may mean no, such as `{"pass": False}`."""
    if not value:
        return False
    if isinstance(value, int | re.Match) or value == 1:  # the last is for 1.0 and NumPy's true
        return True
    raise TypeError(f"it returned a {type(value).__name__}, not a truth value and a reason")


@kind("turn")
def judge_agrees(conversation: Conversation, judge: Text) -> Outcome:
    answer, statement = conversation.answer, _statement(judge, conversation)
    if (judgement := answer.judgements.get(statement)) is None:
        cure = answer.unjudged.get(statement, "Run it with a judge.")
        return Outcome(None, "was not judged", conversation.steps[-1], unknown=cure)
    reason = judgement.reason or ("yes" if judgement.holds else "no")
    return _on_last_step(conversation, judgement.holds, f"judged: {reason}")


def statements_of(answer: Answer) -> list[Statement]:
    """What a judge must decide: each statement for each turn, or with `before` for each such call."""
    checks = [check for check in answer.expected["checks"] if "judge" in check]
    if not checks or (answer.text is None and not answer.steps):
        return []
    whole = Conversation.of(answer)
    statements = (
        _statement(check["judge"], part)
        for check in checks
        for part in (whole.at_calls_of(listed(check["before"])) if "before" in check else whole.turns())
    )
    return list(dict.fromkeys(statements))


def _statement(text: str, conversation: Conversation) -> Statement:
    answer, last = conversation.answer, conversation.steps[-1]
    earlier = len(answer.before.steps if answer.before else answer.messages)
    is_last_turn = last.number > earlier + len(answer.steps)
    return text if is_last_turn and not conversation.at_call else StatementAt(text, last.number)


def _on_last_step(conversation: Conversation, followed: bool | None, reason: str) -> Outcome:
    last = conversation.steps[-1]
    if followed is not False:
        return Outcome(followed, reason)
    if last.calls and (conversation.at_call or not last.text.strip()):
        return conversation.broken_by(last, last.calls[-1], reason)
    return Outcome(False, reason, last, conversation.excerpt(last.text))
