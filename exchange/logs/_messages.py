"""Logged messages in OpenAI's, Anthropic's or OpenTelemetry's form, brought to OpenAI's with plain text.

What the model wrote is never dropped: where a part of it is not understood, the record cannot be read.
"""

import re
from typing import Any, TypeGuard

import orjson

from ...core import Json
from ...endpoints import FILTERED, usual_finish_reason
from ...suites.chats import ROLES
from ._entries import CannotRead
from ._fields import unpacked

_TEXT_PARTS = ("text", "input_text", "output_text", "refusal", None)
_CALL_PARTS = ("tool_use", "server_tool_use", "mcp_tool_use", "tool_call")
_REASONING_PARTS = ("thinking", "redacted_thinking", "reasoning")
_REDACTED = ("__REDACTED__", "redacted-by-litellm")
_SAYING = ("content", "parts", "tool_calls", "function_call", "refusal")
CALLS_KEY = re.compile(r"(?:tool|function)[_-]?(?:call|invocation|use)s?", re.IGNORECASE)


def is_message(value: Any) -> bool:
    return isinstance(value, dict) and (
        "role" in value or value.get("type") in ("function_call", "function_call_output", "reasoning")
    )


def is_messages(value: Any) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and any(map(is_message, value))


def messages_of(entries: list[Any]) -> list[Json]:
    messages: list[Json] = []
    for number, entry in enumerate(entries, start=1):
        try:
            _add(entry, messages)
        except CannotRead as fault:
            raise CannotRead(f"its message {number} {fault}") from None
    return messages


def with_ending(message: Json, finish_reason: Any) -> Json:
    """Mark a reply that was cut off or blocked, so that the checks still know once later turns follow it."""
    reason = usual_finish_reason(finish_reason)
    if reason not in ("length", FILTERED) or message["role"] != "assistant" or "tool_calls" in message:
        return message
    return message | {"ending": {"finish_reason": reason, "is_refusal": reason == FILTERED}}


def system_messages(content: Any) -> list[Json]:
    """The messages for a system prompt that stands beside the others, as in Anthropic's form."""
    is_given = content and isinstance(content, str | list)
    return messages_of([{"role": "system", "content": content}]) if is_given else []


def _add(entry: Any, messages: list[Json]) -> None:
    if not is_message(entry):
        raise CannotRead("has no `role`")
    if "role" not in entry:
        _add_item(entry, messages)
        return
    role = ROLES.get(str(entry["role"]).strip().lower())
    if role is None:
        raise CannotRead(f"has the unknown role {str(entry['role'])[:40]!r}")
    if entry["role"] == "function_call":  # in ShareGPT's form, the model's call as JSON text
        call = unpacked(entry.get("content") or entry.get("value"))
        messages.append(
            _message("assistant", "", list(map(_call, call if isinstance(call, list) else [call])))
        )
        return
    content = _content(entry)
    if content in _REDACTED:
        raise CannotRead("was redacted before it was logged")
    if role == "tool" and "parts" not in entry:
        messages.append(_result(entry.get("tool_call_id"), entry.get("content")))
        return
    if not (content or role != "assistant" or any(key in entry for key in _SAYING)):
        raise CannotRead("has no `content`")
    calls = _calls_beside_content(entry) if role == "assistant" else []
    calls = list(map(_call, calls if isinstance(calls, list) else [calls]))
    if isinstance(content, list | dict):
        _add_parts(role, content if isinstance(content, list) else [content], calls, messages)
    else:
        messages.append(_message(role, _text(content), calls))
    if role == "assistant":
        messages[-1] = with_ending(messages[-1], entry.get("finish_reason") or entry.get("stop_reason"))


def _content(entry: Json) -> Any:
    """A message's content. `parts` come first if they hold tools, since `content` is then only their text."""
    match entry:
        case {"parts": list(parts)} if any(
            "tool" in str(p.get("type")) for p in parts if isinstance(p, dict)
        ):
            return parts
        case {"audio": dict(audio)} if entry["role"] == "assistant" and not entry.get("content"):
            return audio.get("transcript") or [{"type": "audio"}]
    return next(filter(None, map(entry.get, ("content", "parts", "refusal", "text", "message"))), None)


def _calls_beside_content(entry: Json) -> Any:
    """A message's tool calls, even under another library's key, such as `toolCalls`, or one level down."""
    if calls := entry.get("tool_calls") or entry.get("function_call"):
        return calls
    inner = (value for key, value in entry.items() if key not in _SAYING and isinstance(value, dict))
    for holder in (entry, *inner):
        for key, value in holder.items():
            if value and isinstance(value, list | dict) and CALLS_KEY.fullmatch(str(key)):
                return value
    return []


def _add_item(item: Json, messages: list[Json]) -> None:
    """Add a call or a result, which the Responses API lists apart. A call joins the reply before it."""
    if item["type"] == "function_call_output":
        messages.append(_result(item.get("call_id"), item.get("output")))
    elif item["type"] == "function_call":
        if not messages or messages[-1]["role"] != "assistant" or "ending" in messages[-1]:
            messages.append({"role": "assistant", "content": None})
        messages[-1].setdefault("tool_calls", []).append(_call(item))


def _add_parts(role: str, parts: list[Any], last_calls: list[Json], messages: list[Json]) -> None:
    """Add a message that is made of parts. A tool's result among them becomes a message of its own."""
    texts, calls, before = [], [], len(messages)
    for part in parts:
        part = part if isinstance(part, dict) else {"text": _text(part)}
        kind = part.get("type")
        text = next((part[key] for key in ("text", "content", "refusal") if key in part), None)
        if kind in _CALL_PARTS:
            calls.append(_call(part))
        elif kind == "tool_call_response" or str(kind).endswith("tool_result"):
            if role == "assistant" and (texts or calls):
                messages.append(_message(role, "\n".join(texts), calls))
                texts, calls = [], []
            result = next((part[key] for key in ("content", "response", "result") if key in part), None)
            messages.append(_result(part.get("tool_use_id") or part.get("id"), result))
        elif kind in _TEXT_PARTS and isinstance(text, str):
            texts.append(text)
        elif role != "assistant":
            texts.append(_attachment(part))
        elif kind not in _REASONING_PARTS:
            raise CannotRead(f"has a part of an unknown kind ({str(kind or ', '.join(part))[:40]})")
    if texts or calls or last_calls or len(messages) == before:
        messages.append(_message(role, "\n".join(texts), calls or last_calls))


def _attachment(part: Json) -> str:
    match part:
        case {"source": {"type": "text", "data": str(text)}}:
            return text
        case {"type": str(kind)}:
            return f"[{kind}]"
    return _text(part)


def _message(role: str, text: str, calls: list[Json]) -> Json:
    if calls and role == "assistant":
        return {"role": role, "content": text or None, "tool_calls": calls}
    return {"role": role, "content": text}


def _call(call: Any) -> Json:
    function = call.get("function") or call.get("custom") or call if isinstance(call, dict) else None
    if not (isinstance(function, dict) and isinstance(function.get("name"), str)):
        raise CannotRead("has a tool call with no name")
    arguments = next(filter(None, map(function.get, ("arguments", "input", "args", "parameters"))), {})
    return {
        "id": str(call.get("call_id") or call.get("id") or ""),
        "type": "function",
        "function": {"name": function["name"], "arguments": _text(arguments)},
    }


def _result(call_id: Any, content: Any) -> Json:
    if isinstance(content, list) and content and all(map(_is_part, content)):
        content = "\n".join(part.get("text") or _attachment(part) for part in content)
    return {"role": "tool", "tool_call_id": str(call_id or ""), "content": _text(content)}


def _is_part(value: Any) -> bool:
    match value:
        case {"type": "text" | "input_text", "text": str()} | {"type": "image", "source": _}:
            return True
    return False


def _text(value: Any) -> str:
    if isinstance(value, str) or value is None:
        return value or ""
    try:
        return orjson.dumps(value, default=str).decode()
    except orjson.JSONEncodeError:
        raise CannotRead("is nested too deeply, or has a number that is too long") from None
