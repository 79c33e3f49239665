"""OpenAI's Chat Completions, which most servers speak."""

import json
from typing import Any

from ...core import Json, separate_answer
from .._provider import ORIGINAL, Completion, Prompt
from .._reply import FILTERED, usual_finish_reason
from ..faults import Fault, Kind
from ._access import Access
from ._json import (
    Events,
    as_count,
    as_object,
    as_objects,
    as_text,
    image_name,
    image_url,
    pieces,
    with_written_arguments,
    written_arguments,
)
from ._originals import kept, original_of

PATH = "/chat/completions"
_BROKEN_OFF = ("error", "network_error", "abort", "insufficient_system_resource")  # finish reasons
_THINKING = ("thinking", "reasoning")  # types of content part
_REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "thinking_blocks",
    "extra_content",
)


class ChatCompletions:
    def __init__(self, access: Access) -> None:
        self._access, self._connection = access, access.connect()

    async def generate(self, prompt: Prompt) -> Completion:
        body = await self._connection.post(PATH, pieces(chat_body(prompt), prompt.images))
        if isinstance(body, Events):
            self._access.raise_any_error(*body, *(as_object(event.get("choices")) for event in body))
            body = _joined(body)
        body = as_object(body)
        self._access.raise_any_error(body, as_object(body.get("choices")))
        return read_chat(body)

    async def close(self) -> None:
        await self._connection.close()


def chat_body(prompt: Prompt) -> Json:
    messages = [_as_it_came(m, prompt) if ORIGINAL in m else m for m in prompt.messages]
    messages = [_with_written_calls(m) if m.get("tool_calls") else m for m in messages]
    if prompt.images:
        messages = [_with_images(message, prompt) for message in messages]
    body = {"model": prompt.model.id, "messages": messages} | (
        {"tools": prompt.tools} if prompt.tools else {}
    )
    if prompt.stream:
        body["stream"] = True
        if "stream_options" not in prompt.omitted:
            body["stream_options"] = {"include_usage": True}
    return body | prompt.params


def read_chat(body: Json) -> Completion:
    choice = as_object(body.get("choices"))
    finish_reason = as_text(choice.get("finish_reason")) or None
    message = choice.get("message")
    if not message and usual_finish_reason(finish_reason) in (FILTERED, "length"):
        message = {}
    if not isinstance(message, dict) or finish_reason in _BROKEN_OFF:
        raise Fault(Kind.LOST, "The server's reply holds no finished message.")
    if "MALFORMED_FUNCTION_CALL" in (finish_reason or "").upper() and not message.get("tool_calls"):
        message = message | {"tool_calls": [{"function": {"name": ""}}]}  # Gemini withholds which it was
    text, reasoning, refusal = _texts(message)
    usage = as_object(body.get("usage"))
    details = as_object(usage.get("prompt_tokens_details"))
    prompt, completion, total = (
        as_count(usage.get(f"{n}_tokens")) for n in ("prompt", "completion", "total")
    )
    if prompt and total:  # some providers bill reasoning, but count it only in the total
        completion = max(completion or 0, total - prompt)
    return Completion(
        text=text or refusal,
        reasoning=reasoning,
        refused=bool(refusal),
        tool_calls=message.get("tool_calls") or _older_calls(message),
        finish_reason=finish_reason,
        served_model=as_text(body.get("model")),
        prompt_tokens=prompt,
        completion_tokens=completion,
        cached_tokens=as_count(details.get("cached_tokens", usage.get("prompt_cache_hit_tokens"))),
        newly_cached_tokens=as_count(
            details.get("cache_write_tokens", usage.get("cache_creation_input_tokens"))
        ),
        original=_original(message, text),
    )


def _older_calls(message: Json) -> list[Json]:
    """The call in `function_call`, where some servers still put it."""
    function = as_object(message.get("function_call"))
    return [{"type": "function", "function": function}] if any(function.values()) else []


def _original(message: Json, text: str) -> str | None:
    if not (calls := as_objects(message.get("tool_calls"))):
        return None
    content = message.get("content")
    fields = {name: message[name] for name in _REASONING_FIELDS if message.get(name) not in (None, [], {})}
    in_content = any(part.get("type") in _THINKING for part in as_objects(content))
    signed = any(call.get("extra_content") for call in calls)
    if fields or in_content or signed or separate_answer(text, [], None).reasoning:
        return kept("chat", {"content": content, **fields, "tool_calls": calls})
    return None


def _as_it_came(message: Json, prompt: Prompt) -> Json:
    """Return a history's message as the model sent it, with its reasoning, if it came by this API.

    The calls stay those of the history, since the tools' results refer to their ids.
    """
    plain = {name: value for name, value in message.items() if name != ORIGINAL}
    if not (original := as_object(original_of(message, prompt.api))):
        return plain
    extras = [call.get("extra_content") for call in as_objects(original.get("tool_calls"))]
    calls = [
        call | {"extra_content": extra} if extra else call
        for call, extra in zip(plain["tool_calls"], extras, strict=False)
    ]
    return plain | original | {"tool_calls": calls}


def _with_written_calls(message: Json) -> Json:
    calls = [
        call | {"function": with_written_arguments(call["function"])}
        if as_object(call.get("function"))
        else call
        for call in message["tool_calls"]
    ]
    return message | {"tool_calls": calls}


def _with_images(message: Json, prompt: Prompt) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    parts = [
        part | {"image_url": {"url": image_url(name, prompt)}} if (name := image_name(part)) else part
        for part in message["content"]
    ]
    return message | {"content": parts}


def _texts(message: Json) -> tuple[str, str, str]:
    """The text, the reasoning and the refusal, of a message or of one event's part of it."""
    content: Any = message.get("content")
    reasoning = as_text(message.get("reasoning")) or as_text(message.get("reasoning_content"))
    if thoughts := [part for part in as_objects(content) if part.get("type") in _THINKING]:
        reasoning += "".join(as_text(part.get(part["type"]) or part.get("text")) for part in thoughts)
        content = [part for part in as_objects(content) if part.get("type") not in _THINKING]
    return as_text(content), reasoning, as_text(message.get("refusal"))


def _joined(events: Events) -> Json:
    """Join a stream's events into the body that an unstreamed reply would have."""
    choices = [as_object(event.get("choices")) for event in events]
    finish_reason = next(filter(None, (choice.get("finish_reason") for choice in reversed(choices))), None)
    if not finish_reason:
        raise Fault(Kind.LOST, "The stream ended before the reply did.")
    deltas = [as_object(choice.get("delta") or choice.get("message")) for choice in choices]
    message = _joined_fields(deltas)
    message["tool_calls"] = _joined_calls(
        [part for delta in deltas for part in as_objects(delta.get("tool_calls") or _older_calls(delta))]
    )
    last = {name: event[name] for event in events for name in ("model", "usage") if event.get(name)}
    return last | {"choices": [{"message": message, "finish_reason": finish_reason}]}


def _joined_fields(deltas: list[Json]) -> Json:
    """Join the deltas of all a streamed message's fields but its calls, under the server's own names."""
    message: Json = {}
    for name in ("content", "refusal", *_REASONING_FIELDS):
        given = [delta[name] for delta in deltas if delta.get(name) is not None]
        if not given:
            continue
        if all(isinstance(piece, str) for piece in given):
            message[name] = "".join(given)
        elif isinstance(given[-1], dict):
            message[name] = given[-1]
        else:
            lists = [[{"type": "text", "text": p}] if isinstance(p, str) else p for p in given if p]
            message[name] = _joined_parts([part for parts in lists for part in as_objects(parts)])
    return message


def _joined_parts(pieces: list[Json]) -> list[Json]:
    """Merge consecutive pieces of one type and index into parts. A signature or encrypted data ends one."""
    parts: list[Json] = []
    for piece in pieces:
        last = parts[-1] if parts else {}
        is_open = last and not (last.get("signature") or last.get("data"))
        if not is_open or any(last.get(name) != piece.get(name) for name in ("type", "index")):
            parts.append(dict(piece))
            continue
        for name, value in piece.items():
            grows = name in ("text", "summary", *_THINKING) and isinstance(value, str | list)
            if grows and type(last.get(name)) is type(value):
                last[name] = last[name] + value
            elif value:
                last[name] = value
    return parts


def _joined_calls(parts: list[Json]) -> list[Json]:
    calls: list[Json] = []
    by_index: dict[int | None, Json] = {}
    for part in parts:
        index, function = as_count(part.get("index")), as_object(part.get("function"))
        name, piece = as_text(function.get("name")), written_arguments(function)
        call = by_index.get(index)
        if call and _goes_on_with_the_name(call, part.get("id"), name):
            name = call["function"]["name"] = call["function"]["name"] + name
        if call is None or _opens_another(call, part.get("id"), name, piece):
            earlier_name = call["function"]["name"] if call else ""
            call = by_index[index] = {
                "id": None,
                "type": "function",
                "function": {"name": earlier_name, "arguments": ""},
            }
            calls.append(call)
        call |= {
            field: value for field, value in part.items() if value and field not in ("index", "function")
        }
        joined = call["function"]
        joined["name"] = name or joined["name"]
        is_placeholder = joined["arguments"] == "{}" and piece.strip()
        joined["arguments"] = piece if is_placeholder else joined["arguments"] + piece
    return calls


def _goes_on_with_the_name(call: Json, call_id: object, name: str) -> bool:
    """Whether a streamed piece has more of a call's name: it has no id, and no argument has come yet."""
    so_far = call["function"]
    return bool(call["id"]) and not (call_id or so_far["arguments"]) and name not in ("", so_far["name"])


def _opens_another(call: Json, call_id: object, name: str, piece: str) -> bool:
    """Whether a streamed piece starts a new call. Some servers give all calls one index or id, or none."""
    so_far = call["function"]
    if name and call_id and call["id"] and call_id != call["id"]:
        return True
    if name and so_far["name"] not in ("", name):
        return True
    is_placeholder = so_far["arguments"] == "{}" and not name
    return piece.lstrip().startswith("{") and not is_placeholder and _is_whole(so_far["arguments"])


def _is_whole(arguments: str) -> bool:
    try:
        return arguments.rstrip().endswith("}") and isinstance(json.loads(arguments, strict=False), dict)
    except (ValueError, RecursionError):
        return False
