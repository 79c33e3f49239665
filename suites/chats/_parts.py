"""Converting a message's content from the forms of several APIs and trainers to OpenAI's."""

import json
from typing import Any

from ...core import InputError, Json
from .._messages import message, text_part
from ._keys import lower_keys, take

_TEXT_TYPES = ("text", "input_text", "output_text", None)
_IMAGE_TYPES = ("image_url", "input_image", "image")


def messages_from(role: str, content: Any, what: str) -> list[Json]:
    """Convert content to a message in OpenAI's form, after one for each Anthropic tool result in it."""
    if not isinstance(content, list | dict):
        return [message(role, content)]
    results, calls, parts = [], [], []
    for given in content if isinstance(content, list) else [content]:
        part = lower_keys(given, f"a part of {what}") if isinstance(given, dict) else {"text": given}
        match part.get("type"):
            case "tool_result":
                if _has_an_image(part.get("content")):
                    raise InputError(f"{what} has an image in a tool's result, which can hold only text.")
                result = message("tool", "\n\n".join(texts_of(part.get("content"))))
                results.append(result | {"tool_call_id": part.get("tool_use_id")})
            case "tool_use":
                function = {"name": part.get("name"), "arguments": json.dumps(part.get("input"), default=str)}
                calls.append({"id": part.get("id"), "type": "function", "function": function})
            case "thinking" | "redacted_thinking":
                pass
            case _:
                parts.append(_as_openai_part(part))
    said = message(role, parts) | ({"tool_calls": calls} if calls else {})
    return results if results and not parts else [*results, said]


def is_data(result: Any) -> bool:
    """Whether a tool's result is a mapping or a list of data, and not the content parts of a message."""
    parts = result if isinstance(result, list) else [result]
    are_parts = all(
        isinstance(part, dict)
        and (part.keys() == {"text"} or part.get("type", "") in (*_TEXT_TYPES, *_IMAGE_TYPES, "tool_result"))
        for part in parts
    )
    return isinstance(result, list | dict) and not (result and are_parts)


def texts_of(content: Any) -> list[str]:
    parts = content if isinstance(content, list) else [text_part(content)]
    return [part["text"] for part in parts if isinstance(part, dict) and isinstance(part.get("text"), str)]


def _has_an_image(content: Any) -> bool:
    parts = content if isinstance(content, list) else [content]
    return any(isinstance(part, dict) and part.get("type") in _IMAGE_TYPES for part in parts)


def image_part(source: Any) -> Json:
    """An image in OpenAI's form. Its `url` is an address, bytes, or None if the chat lists it apart."""
    if isinstance(source, dict):
        source = lower_keys(source, "an image")
        if source.get("type") == "base64":
            source = f"data:{source.get('media_type')};base64,{source.get('data')}"
        else:
            source = take(source, "bytes", "url", "path") or source
    return {"type": "image_url", "image_url": {"url": source}}


def _as_openai_part(part: Json) -> Json:
    """A text or an image in OpenAI's form. Any other part is left as it is, and refused only if sent."""
    kind, rest = part.get("type"), dict(part)
    if kind in _TEXT_TYPES and isinstance(text := take(rest, "text", "value"), str):
        return text_part(text)
    if kind in _IMAGE_TYPES:
        return image_part(take(rest, "image_url", "image", "source", "url", "path", "value", "file_id"))
    match part:
        case {"type": "document", "source": {"type": "text", "data": str(text)}}:
            return text_part(text)
    return part
