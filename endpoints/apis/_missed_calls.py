"""Noticing calls that a service's `calls` path misses. A ban on a missed call would seem to be kept."""

import re
from collections.abc import Iterator
from typing import Any

from .._model import ServiceForm

NAME_KEYS = ("tool", "tool_name", "toolName", "name", "function", "action")  # the likeliest first
ARGUMENT_KEYS = ("arguments", "args", "input", "parameters", "params", "tool_input")
# Keys with one of these as a whole word: `lastAction`, but not `transaction`, `callback` or `call_id`.
_NAMED_LIKE_CALLS = re.compile(
    r"(?:(?<![a-z])|(?=[A-Z]))(?i:(?:call|action|tool|function)s?)(?![a-z])(?!(?i:_?(?:id|choice)))"
)


def key_of_missed_calls(reply: Any, form: ServiceForm, *, has_the_path: bool) -> str | None:
    """Return a key that may hold calls, or None, for a reply in which the path `calls` found none.

    An object with a name and arguments always counts. If the reply lacks the path altogether, the path may be
    misspelt, so any other list counts too, as does a key that is named like a call.
    """
    answer_keys = keys_in(form.answer)
    known_keys = answer_keys | keys_in(form.calls)
    # A projection such as `steps[].tool` gives [] also for a misspelt key, so its list's items are searched.
    projected = re.findall(r"(\w*)\[\*?\]\.\w", form.calls or "")
    for parent_key, fields in objects_in(reply, form.not_calls):
        argument_key = next((key for key in ARGUMENT_KEYS if key in fields), None)
        if argument_key and any(key in fields for key in NAME_KEYS):
            return parent_key or argument_key
        for key, value in fields.items():
            if not has_the_path and _may_be_calls(key, value, leads_to_the_answer=key in answer_keys):
                return key
            is_unread = (
                parent_key in projected and key not in known_keys and isinstance(value, str | list | dict)
            )
            if is_unread and value and _NAMED_LIKE_CALLS.search(key):
                return key
    return None


def keys_in(path: str | None) -> set[str]:
    return set(re.findall(r"\w+", path or ""))


def with_empty_lists_for_null(value: Any) -> Any:
    """Replace each null with `[]`, since JMESPath gives null both for a null key and for a missing one."""
    if isinstance(value, dict):
        return {key: with_empty_lists_for_null(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_empty_lists_for_null(item) for item in value]
    return [] if value is None else value


def _may_be_calls(key: str, value: Any, leads_to_the_answer: bool) -> bool:
    if isinstance(value, list):
        return len(value) > (1 if leads_to_the_answer else 0)  # one of its items is the answer
    is_named_so = bool(_NAMED_LIKE_CALLS.search(key)) and not leads_to_the_answer
    return is_named_so and isinstance(value, str | dict) and bool(value)


def objects_in(
    value: Any, left_out: tuple[str, ...] = (), key: str = ""
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object at any depth, with the key that it stands under, and without the keys in `left_out`."""
    if isinstance(value, list):
        for item in value:
            yield from objects_in(item, left_out, key)
    elif isinstance(value, dict):
        fields = {name: item for name, item in value.items() if name not in left_out}
        yield key, fields
        for name, item in fields.items():
            yield from objects_in(item, left_out, name)
