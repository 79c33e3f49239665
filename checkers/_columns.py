"""Reading `expected` and messages back from a data set's columns."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

from ..core import InputError, Json


def read_expected(expected: Any) -> Json:
    """Read `expected` from JSON text, or from a mapping, even one that has been through Arrow."""
    try:
        parsed = json.loads(expected) if isinstance(expected, str) else as_before_arrow(expected)
    except (ValueError, RecursionError):
        raise InputError("`expected` is not valid JSON.") from None
    if not isinstance(parsed, dict):
        raise InputError("`expected` should be a JSON object.")
    return parsed


def as_before_arrow(value: Any) -> Any:
    """Undo what Arrow does to a value: it adds other rows' keys as None, and may make integers floats."""
    if hasattr(value, "tolist"):  # pandas gives arrays for lists
        value = value.tolist()
    if isinstance(value, dict):
        return {key: as_before_arrow(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [as_before_arrow(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def read_messages(messages: Any, exact_arguments: Sequence[str] = ()) -> Any:
    """Return exported messages in OpenAI's form, where a call's arguments are text.

    `exact_arguments` has each call's original text, which is used if the arguments are still the same.
    Anything that is no list of messages is left for the caller to refuse.
    """
    messages = as_before_arrow(messages)
    if not isinstance(messages, list):
        return messages
    messages = [_parsed(message) if isinstance(message, str) else message for message in messages]
    for function, exact in zip(
        functions_called(messages), chain(exact_arguments, repeat(None)), strict=False
    ):
        if not isinstance(arguments := function.get("arguments", {}), str):
            is_same = exact is not None and _parsed(exact.strip() or "{}") == arguments
            function["arguments"] = exact if is_same else json.dumps(arguments, ensure_ascii=False)
    return messages


def functions_called(messages: Iterable[Any]) -> Iterator[Json]:
    """The `function` of each call in these messages."""
    for message in messages:
        calls = message.get("tool_calls") if isinstance(message, dict) else None
        for call in calls if isinstance(calls, list) else ():
            if isinstance(call, dict) and isinstance(call.get("function"), dict):
                yield call["function"]


def _parsed(text: str) -> Any:
    """The value of JSON text. Other text stays as it is."""
    try:
        return as_before_arrow(json.loads(text))
    except (ValueError, RecursionError):
        return text
