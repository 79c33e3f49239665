"""What a record holds beside its list of messages: the response to them, or calls that would be missed."""

from collections.abc import Iterator
from typing import Any

from ...core import Json
from ._fields import unpacked, value_at
from ._messages import CALLS_KEY, is_message, is_messages

_REPLIES = ("response", "output", "outputs", "completion", "reply", "answer")  # the likeliest first
_REPLY_KEYS = (
    *_REPLIES,
    *(name + end for name in _REPLIES for end in ("_text", "Text", "_body", "_content")),
)
_DEEPEST = 6


def response_beside(record: Json, key: str, messages: list[Json]) -> Any:
    """The response to the messages at `key`, or None. It may stand at any level of that path.

    Where the messages end with the model's, they are a whole conversation, unless a response follows
    that has an API's form or goes on with an unfinished sentence. The last of them is then a prefill.
    """
    last = messages[-1] if messages and messages[-1]["role"] == "assistant" else None
    for others in _levels_round(record, key):
        named = [others[name] for name in _REPLY_KEYS if others.get(name)]
        if last:
            found = [value for value in (*named, others) if _is_a_reply(value)]
            found += [value for value in named if _is_a_message_without_a_role(value) or is_messages(value)]
            found += [value for value in named if _goes_on_with(last, value)]
        else:
            found = [*named, *filter(_is_a_reply, (others, *others.values()))]
        if found:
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


def _goes_on_with(last: Json, text: Any) -> bool:
    """Whether a text can be the rest of the model's last message, and is no copy of it."""
    start = (last["content"] or ".").rstrip()
    return isinstance(text, str) and not start.endswith(tuple(".!?)。！？")) and text.strip() not in start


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
