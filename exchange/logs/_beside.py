"""What a record holds beside its list of messages: the response to them, or calls that would be missed."""

import re
from collections.abc import Iterator
from typing import Any

from ...core import Json
from ._fields import unpacked, value_at
from ._messages import CALLS_KEY, is_message, is_messages

_NAMED_LIKE_A_REPLY = re.compile(
    r"(?:response|outputs?|completion|reply|answer)(?:_?(?:text|content|message|body))?", re.IGNORECASE
)
_NAMED_LIKE_ITS_TEXT = re.compile(r"(?:response|completion)(?:_?text)?", re.IGNORECASE)
_DEEPEST = 6


def response_beside(record: Json, key: str, messages: list[Json]) -> Any:
    """The response to the messages at `key`, or None. It may stand at any level of that path.

    Where the messages end with the model's, they are a whole conversation, unless a response in an API's
    form or another text follows. The last of them is then a prefill.
    """
    last = messages[-1] if messages and messages[-1]["role"] == "assistant" else None
    for others in _levels_round(record, key):
        named = [value for name, value in others.items() if value and _NAMED_LIKE_A_REPLY.fullmatch(name)]
        in_a_form = [value for value in (*named, others, *others.values()) if _is_a_reply(value)]
        in_a_form += [value for value in named if _is_a_message_without_a_role(value) or is_messages(value)]
        if found := in_a_form or (_texts_after(last, others) if last else named):
            return found[0]
    return None


def key_with_calls(record: Json) -> str | None:
    """The first key of a record, other than `messages`, that holds tool calls at any depth."""
    others = (key for key in record if key != "messages")
    return next((key for key in others if _holds_calls({key: record[key]}, _DEEPEST)), None)


def _levels_round(record: Json, key: str) -> Iterator[Json]:
    """Each object on the path to `key`, the innermost first, without the key that leads on."""
    names = [key] if key in record else key.split(".")
    for depth in reversed(range(len(names))):
        holder = unpacked(value_at(record, ".".join(names[:depth]))) if depth else record
        if isinstance(holder, dict):
            yield {name: value for name, value in holder.items() if name != names[depth]}


def _is_a_reply(value: Any) -> bool:
    match unpacked(value):
        case {"choices": [{"message": _}, *_]} | {"role": "assistant"}:
            return True
        case {"body": body}:
            return _is_a_reply(body)
        case {"output": items}:
            return is_messages(items)
    return False


def _is_a_message_without_a_role(value: Any) -> bool:
    message = unpacked(value)
    return isinstance(message, dict) and bool(message.keys() & {"choices", "content", "tool_calls"})


def _texts_after(last: Json, others: Json) -> list[str]:
    """The texts that are named like a response, and are no copy of the model's last message."""
    texts = (value for name, value in others.items() if _NAMED_LIKE_ITS_TEXT.fullmatch(name))
    return [text for text in texts if isinstance(text, str) and text.strip() not in (last["content"] or "")]


def _holds_calls(value: Any, depth: int) -> bool:
    if not depth or not isinstance(value, list | dict):
        return False
    if isinstance(value, list):
        return any(_holds_calls(item, depth - 1) for item in value)
    if value.get("type") in ("function_call", "tool_use") and (is_message(value) or "name" in value):
        return True
    return any(
        (isinstance(item, list) and bool(item) and bool(CALLS_KEY.fullmatch(str(key))))
        or _holds_calls(item, depth - 1)
        for key, item in value.items()
    )
