"""OpenAI's Responses API."""

import json

from ...core import Json
from .._model import TOKEN_CAPS, token_cap
from .._provider import Completion, Prompt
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
)
from ._originals import kept, original_items

PATH = "/responses"
_AT_THE_CAP = ("max_output_tokens", "max_tokens", "length", "")  # reasons for being incomplete
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses:
    def __init__(self, access: Access) -> None:
        self._access, self._connection = access, access.connect()

    async def generate(self, prompt: Prompt) -> Completion:
        body = await self._connection.post(PATH, pieces(responses_body(prompt), prompt.images))
        if isinstance(body, Events):
            self._access.raise_any_error(*body)
            body = _joined(body)
        self._access.raise_any_error(as_object(body))
        completion, cap = read_response(as_object(body)), token_cap(prompt.params)
        if cap and completion.finish_reason == "stop" and completion.completion_tokens == cap:
            completion.finish_reason = "length"  # llama.cpp calls a response complete though the cap cut it
        return completion

    async def close(self) -> None:
        await self._connection.close()


def responses_body(prompt: Prompt) -> Json:
    items = [item for message in prompt.messages for item in _items(message, prompt)]
    body: Json = {"model": prompt.model.id, "input": items}
    if "store" not in prompt.omitted:
        body["store"] = False  # else the provider keeps the exchange
    if prompt.tools:  # unless told, this API holds calls to the schema, and Chat Completions does not
        body["tools"] = [{"strict": False} | _flat(tool) for tool in prompt.tools]
    if prompt.stream:
        body["stream"] = True
    body |= _params(prompt.params)
    if prompt.tools and body.get("store") is False and "include" not in prompt.omitted:
        # What the provider does not keep can be handed back only in this form.
        body["include"] = list(dict.fromkeys([*body.get("include", []), "reasoning.encrypted_content"]))
    return body


def read_response(body: Json) -> Completion:
    if body.get("status") not in ("completed", "incomplete", None) or not isinstance(
        body.get("output"), list
    ):
        raise Fault(Kind.LOST, "The server's reply holds no finished response.")
    output = as_objects(body["output"])
    messages = [item for item in output if item.get("type") == "message"]
    calls = [_call(item) for item in output if item.get("type") == "function_call"]
    final = [item for item in messages if item.get("phase") != "commentary"]
    commentary = [item for item in messages if item not in final] if final and not calls else []
    messages = final if commentary else messages
    parts = [part for item in messages for part in as_objects(item.get("content"))]
    refusal = "".join(as_text(part.get("refusal")) for part in parts)
    thoughts = [
        item.get("content") or item.get("summary") for item in output if item.get("type") == "reasoning"
    ]
    finish_reason = "tool_calls" if calls else "stop"
    if body.get("status") == "incomplete":
        reason = as_text(as_object(body.get("incomplete_details")).get("reason"))
        finish_reason = "length" if reason in _AT_THE_CAP else reason
    is_plain = all(i.get("type") in ("message", "function_call") and not i.get("phase") for i in output)
    usage = as_object(body.get("usage"))
    details = as_object(usage.get("input_tokens_details"))
    return Completion(
        text=as_text(parts) or refusal,
        reasoning="\n\n".join(filter(None, map(as_text, thoughts))),
        refused=bool(refusal),
        tool_calls=calls,
        finish_reason=finish_reason,
        served_model=as_text(body.get("model")),
        prompt_tokens=as_count(usage.get("input_tokens")),
        completion_tokens=as_count(usage.get("output_tokens")),
        cached_tokens=as_count(details.get("cached_tokens")),
        newly_cached_tokens=as_count(details.get("cache_write_tokens")),
        unfinished=finish_reason not in ("stop", "tool_calls", "length", "content_filter"),
        original=kept("responses", output) if calls and not is_plain else _as_steps(commentary),
    )


def _as_steps(commentary: list[Json]) -> str | None:
    """What the model said before its final answer. A user may see it, so it must keep the rules too."""
    steps = [{"role": "assistant", "content": as_text(item.get("content"))} for item in commentary]
    return json.dumps(steps, ensure_ascii=False) if steps else None


def _items(message: Json, prompt: Prompt) -> list[Json]:
    role, content = message["role"], message.get("content")
    if role == "tool":
        return [
            {"type": "function_call_output", "call_id": message["tool_call_id"], "output": as_text(content)}
        ]
    if original := original_items(message, "responses", "function_call", "call_id"):
        return [with_written_arguments(item) if "arguments" in item else item for item in original]
    calls = [
        {"type": "function_call", "call_id": call["id"], **with_written_arguments(call["function"])}
        for call in message.get("tool_calls") or []
    ]
    if calls and not content:
        return calls
    if isinstance(content, list):
        content = as_text(content) if role == "assistant" else [_part(part, prompt) for part in content]
    return [{"type": "message", "role": role, "content": content or ""}, *calls]


def _part(part: Json, prompt: Prompt) -> Json:
    if name := image_name(part):
        return {"type": "input_image", "image_url": image_url(name, prompt), "detail": "auto"}
    return {"type": "input_text", "text": part["text"]}


def _params(planned: Json) -> Json:
    params = {"max_output_tokens" if name in TOKEN_CAPS else name: value for name, value in planned.items()}
    if "reasoning_effort" in params:
        params["reasoning"] = {"effort": params.pop("reasoning_effort")} | params.get("reasoning", {})
    if "verbosity" in params:
        params["text"] = {"verbosity": params.pop("verbosity")} | params.get("text", {})
    if "response_format" in params:
        params["text"] = {"format": _flat(params.pop("response_format"))} | params.get("text", {})
    if isinstance(params.get("tool_choice"), dict):
        params["tool_choice"] = _flat(params["tool_choice"])
    return params


def _flat(nested: Json) -> Json:
    """Flatten Chat Completions' `{"type": T, T: {…}}` to this API's `{"type": T, …}`."""
    kind = nested.get("type", "")
    return {"type": kind, **nested[kind]} if kind in nested else nested


def _call(item: Json) -> Json:
    function = {"name": item.get("name"), "arguments": item.get("arguments")}
    return {"id": item.get("call_id") or item.get("id"), "type": "function", "function": function}


def _joined(events: Events) -> Json:
    """The whole response from a stream's last event, with the items already sent if it leaves them out."""
    last = next((event for event in reversed(events) if event.get("type") in _LAST_EVENTS), None)
    if not last:
        raise Fault(Kind.LOST, "The stream ended before the reply did.")
    response = {"status": last["type"].removeprefix("response.")} | as_object(last.get("response"))
    items = [event.get("item") for event in events if event.get("type") == "response.output_item.done"]
    return response | {"output": response.get("output") or items}
