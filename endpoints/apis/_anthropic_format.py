"""The requests and replies of Anthropic's Messages API."""

import json
from itertools import groupby, takewhile

from ...core import IMAGE_SCHEME, Json
from .._model import TOKEN_CAPS
from .._provider import Completion, Prompt
from ..faults import Fault, Kind
from ._anthropic_cache import mark_prefixes
from ._json import (
    Events,
    as_count,
    as_object,
    as_objects,
    as_text,
    image_data,
    image_name,
    media_type,
    written_arguments,
)
from ._originals import kept, original_items

PATH = "/messages"
_FINISH_REASONS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "content_filter",  # a classifier stopped the answer, and not the model
}
_SYSTEM_ROLES = ("system", "developer")
_TOOL_CHOICES = {"auto": "auto", "required": "any", "none": "none"}


def messages_body(prompt: Prompt) -> Json:
    """Build a request's body. A later system message stays in place, for the server to take or reject."""
    blocks = [_blocks(message, prompt) for message in prompt.messages]
    tools, params = [_tool(tool["function"]) for tool in prompt.tools], _params(prompt.params)
    if "cache_control" not in prompt.omitted:
        mark_prefixes(prompt.cache_points, tools, blocks, params)
    leading = len(list(takewhile(lambda message: message["role"] in _SYSTEM_ROLES, prompt.messages)))
    body: Json = {"model": prompt.model.id, "messages": _turns(prompt.messages[leading:], blocks[leading:])}
    if system := [block for own in blocks[:leading] for block in own if as_text(block.get("text")).strip()]:
        body["system"] = system
    if tools:
        body["tools"] = tools
    if prompt.stream:
        body["stream"] = True
    return body | params


def _blocks(message: Json, prompt: Prompt) -> list[Json]:
    """A message's content blocks. They are new objects, so they can be marked for the cache."""
    if message["role"] == "tool":
        return [_tool_result(message)]
    if original := original_items(message, "anthropic", "tool_use", "id"):
        return [
            block for block in original if block.get("type") != "text" or as_text(block.get("text")).strip()
        ]
    content = message.get("content") or []
    if message["role"] in _SYSTEM_ROLES:
        content = as_text(content) or []
    parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [*(_block(part, prompt) for part in parts), *map(_tool_use, message.get("tool_calls") or [])]


def _turns(messages: list[Json], blocks: list[list[Json]]) -> list[Json]:
    turns = []
    for is_result, pairs in groupby(
        zip(messages, blocks, strict=True), lambda pair: pair[0]["role"] == "tool"
    ):
        if is_result:
            turns.append({"role": "user", "content": [block for _, own in pairs for block in own]})
        else:
            turns += [_turn(message, own) for message, own in pairs]
    return turns


def _turn(message: Json, blocks: list[Json]) -> Json:
    """A message in Anthropic's form. Plain text stays a string, and anything else is a list of blocks."""
    text = message.get("content") or ""
    is_plain = isinstance(text, str) and blocks in ([], [{"type": "text", "text": text}])
    return {"role": message["role"], "content": text if is_plain else blocks}


def _block(part: Json, prompt: Prompt) -> Json:
    if name := image_name(part):
        data = image_data(name) if prompt.images else IMAGE_SCHEME + name
        source = {"type": "base64", "media_type": media_type(name), "data": data}
        return {"type": "image", "source": source}
    return dict(part)


def _tool(function: Json) -> Json:
    named = {name: function[name] for name in ("name", "description", "strict") if name in function}
    return named | {"input_schema": function.get("parameters") or {"type": "object", "properties": {}}}


def _tool_use(call: Json) -> Json:
    name, arguments = call["function"]["name"], _input(written_arguments(call["function"]))
    return {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


def _input(arguments: str) -> Json:
    try:
        return as_object(json.loads(arguments))
    except ValueError:  # the model's own call, cut short
        return {}


def _tool_result(message: Json) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": message["tool_call_id"],
        "content": as_text(message["content"]),
    }


def _params(planned: Json) -> Json:
    params = {"max_tokens" if name in TOKEN_CAPS else name: value for name, value in planned.items()}
    if stop := params.pop("stop", None):
        params["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if "reasoning_effort" in params:
        params["output_config"] = {"effort": params.pop("reasoning_effort")} | params.get("output_config", {})
    if schema := as_object(as_object(params.get("response_format")).get("json_schema")).get("schema"):
        del params["response_format"]
        params["output_config"] = {"format": {"type": "json_schema", "schema": schema}} | params.get(
            "output_config", {}
        )
    choice = params.get("tool_choice")
    if isinstance(choice, str):
        params["tool_choice"] = {"type": _TOOL_CHOICES.get(choice, choice)}
    elif function := as_object(choice).get("function"):
        params["tool_choice"] = {"type": "tool", "name": function["name"]}
    if params.pop("parallel_tool_calls", True) is False:
        params["tool_choice"] = params.get("tool_choice", {"type": "auto"}) | {
            "disable_parallel_tool_use": True
        }
    return params


def read_message(body: Json) -> Completion:
    stop_reason, blocks = as_text(body.get("stop_reason")), as_objects(body.get("content"))
    if not stop_reason:
        raise Fault(Kind.LOST, "The server's reply holds no finished message.")
    usage = as_object(body.get("usage"))
    uncached, cached, newly_cached = (
        as_count(usage.get(f"{kind}input_tokens")) for kind in ("", "cache_read_", "cache_creation_")
    )
    return Completion(
        text=as_text([block for block in blocks if block.get("type") == "text"]),
        reasoning="\n\n".join(filter(None, (as_text(block.get("thinking")) for block in blocks))),
        tool_calls=[_call(block) for block in blocks if block.get("type") == "tool_use"],
        finish_reason=_FINISH_REASONS.get(stop_reason, stop_reason),
        served_model=as_text(body.get("model")),
        prompt_tokens=None if uncached is None else uncached + (cached or 0) + (newly_cached or 0),
        completion_tokens=as_count(usage.get("output_tokens")),
        cached_tokens=cached,
        newly_cached_tokens=newly_cached,
        original=_original(blocks),
    )


def _original(blocks: list[Json]) -> str | None:
    types = {as_text(block.get("type")) for block in blocks}
    if "tool_use" not in types or types <= {"text", "tool_use"}:
        return None
    whole = [dict(block) for block in blocks]
    for block in whole:
        if streamed := block.pop("partial_json", None):
            block["input"] = _input(streamed)
    return kept("anthropic", whole)


def _call(block: Json) -> Json:
    arguments = block.get("partial_json") or json.dumps(block.get("input") or {}, ensure_ascii=False)
    return {
        "id": block.get("id"),
        "type": "function",
        "function": {"name": block.get("name"), "arguments": arguments},
    }


def joined_message(events: Events) -> Json:
    """Join a stream's events into the message that an unstreamed reply would hold."""
    message: Json = {}
    usage: Json = {}
    blocks: dict[int | None, Json] = {}
    for event in events:
        delta, index = as_object(event.get("delta")), as_count(event.get("index"))
        if event.get("type") == "content_block_start":
            blocks[index] = as_object(event.get("content_block"))
        elif event.get("type") == "content_block_delta":
            block = blocks.setdefault(index, {"type": "text"})
            for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                block[name] = as_text(block.get(name)) + as_text(delta[name])
        else:
            message |= as_object(event.get("message")) | delta
            counts = as_object(event.get("usage") or as_object(event.get("message")).get("usage"))
            usage |= {name: count for name, count in counts.items() if count or name not in usage}
    return message | {"content": list(blocks.values()), "usage": usage}
