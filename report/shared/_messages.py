"""A stored message as plain text."""

import json

from ...core import IMAGE_SCHEME, Json, Step


def message_text(message: Json) -> str:
    """A message as text, with a placeholder for each image, and a line for each tool call."""
    content = message.get("content") or ""
    lines = [content] if isinstance(content, str) else [_part_text(part) for part in content]
    calls = message.get("tool_calls") or []
    lines += [f"[tool call] {call_text(call)}" for call in (calls if isinstance(calls, list) else [calls])]
    return "\n".join(filter(None, lines))


def step_text(step: Step) -> str:
    """A step as text. Unlike `message_text` of its message, it has the calls that ended a turn too."""
    said = message_text({"content": step.message.get("content")})
    return "\n".join(
        filter(None, [said, *(f"[tool call] {call.name}({call.written})" for call in step.calls)])
    )


def call_text(call: object) -> str:
    """A tool call as text. It is stored as the server gave it, so it may have any shape."""
    match call:
        case {"function": {"name": name, "arguments": arguments}}:
            return f"{name}({arguments})"
    return json.dumps(call, ensure_ascii=False)


def _part_text(part: Json) -> str:
    if "image_url" not in part:
        return part.get("text", "")
    url = part["image_url"]["url"]
    return f"[image {url.removeprefix(IMAGE_SCHEME)[:8]}]" if url.startswith(IMAGE_SCHEME) else "[image]"
