"""A message's history, in short or in full, as messages in OpenAI's form."""

import json
from itertools import count
from typing import Any

from ....core import Json, suggestion
from ..._messages import message, paragraphs
from ...files import as_json
from ._values import text

ROLES = ("user", "assistant", "tool")
_FORMS = "`user: TEXT`, `assistant: TEXT`, `{call: TOOL, returns: TEXT}`, or a message in OpenAI's form"


def history(entries: list[Any]) -> list[Json]:
    """Convert a history's entries to messages in OpenAI's form.

    Either side may open it or speak twice, but the model must be next to speak.
    """
    turns = [turn for entry in entries for turn in _turns_of(entry)]
    roles = [turn["role"] for turn in turns]
    if "user" not in roles or roles[-1] == "assistant":
        raise ValueError("a history should end with the user's message, or with a tool's result after it.")
    return _with_call_ids(turns)


def can_be_asked(entries: list[Any]) -> bool:
    """Whether a `messages_file` would take the entries as a history, once their empty ones are left out."""
    said = [e for e in entries if e["role"] == "tool" or e.get("tool_calls") or not is_blank(e["content"])]
    try:
        return bool(history(said))
    except ValueError:
        return False


def _turns_of(entry: Any) -> list[Json]:
    if not isinstance(entry, dict):
        raise ValueError(f"each entry of a history should be {_FORMS}.")
    entry = {key.strip().lower(): value for key, value in entry.items()}
    entry = {key: value for key, value in entry.items() if value is not None or key in ("returns", "tool")}
    match entry:
        case {"role": role}:
            return [_turn(str(role), entry.get("content"), entry)]
        case {"call": name, "returns": result, **others} if others.keys() <= {"arguments"}:
            call = {"function": {"name": name, **others}}
            return [_turn("assistant", None, {"tool_calls": [call]}), _turn("tool", result, {})]
        case dict() if len(entry) == 1 and "call" not in entry:
            return [_turn(*next(iter(entry.items())), {})]
    raise ValueError(f"each entry of a history should be {_FORMS}.")


def _turn(role: str, content: Any, entry: Json) -> Json:
    if role not in ROLES:
        raise ValueError(f"unknown role {role!r}.{suggestion(role, ROLES)}")
    if role == "tool":
        return {"role": "tool", "tool_call_id": str(entry.get("tool_call_id")), "content": _result(content)}
    if role == "assistant" and (calls := entry.get("tool_calls")):
        calls = list(map(_call, calls if isinstance(calls, list) else [calls]))
        said = None if is_blank(as_json(content)) else _content(content)
        return {"role": "assistant", "content": said, "tool_calls": calls}
    return message(str(role), _content(content))


def is_blank(content: Any) -> bool:
    if _is_text_parts(content):
        return not any(part["text"].strip() for part in content)
    return not (content.strip() if isinstance(content, str) else content)


def _is_text_parts(content: Any) -> bool:
    return isinstance(content, list) and all(
        isinstance(part, dict) and isinstance(part.get("text"), str) for part in content
    )


def _result(content: Any) -> str:
    """Convert a tool's result to text. None becomes empty text, and data becomes JSON."""
    if content and _is_text_parts(content):
        return paragraphs(*(part["text"] for part in content))
    return "" if content is None else _as_json_text(content)


def _content(content: Any) -> str:
    if not isinstance(content, list):
        return text(content)
    if not _is_text_parts(content):
        raise ValueError("a message for an own prompt can hold only text.")
    return text(paragraphs(*(part["text"] for part in content)))


def _call(call: Any) -> Json:
    match call:
        case {"function": {"name": str(name), **others}} | {"name": str(name), **others}:
            given = (others.get(key) for key in ("arguments", "args", "input", "parameters"))
            function = {"name": str(name), "arguments": _as_json_text(next(filter(None, given), {}))}
            return {"id": str(call.get("id")), "type": "function", "function": function}
    raise ValueError("a tool call should have a `function` with a `name` and `arguments`.")


def _as_json_text(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(as_json(value), ensure_ascii=False)


def _with_call_ids(turns: list[Json]) -> list[Json]:
    """Pairs each call with its result, by new ids of nine letters and digits, which all servers accept."""
    numbers, waiting = count(1), []
    for turn in [*turns, message("user", "")]:
        if turn["role"] == "tool" and waiting:
            given = [given_id for given_id, _ in waiting]
            index = given.index(turn["tool_call_id"]) if turn["tool_call_id"] in given else 0
            turn["tool_call_id"] = waiting.pop(index)[1]
        elif turn["role"] == "tool" or waiting:
            raise ValueError("each tool call in a history needs one result after it.")
        for call in turn.get("tool_calls", ()):
            waiting.append((call["id"], f"past{next(numbers):05}"))
            call["id"] = waiting[-1][1]
    return turns
