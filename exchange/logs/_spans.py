"""OpenTelemetry spans in OTLP JSON. Each call of a model is a pair, by the GenAI or OpenInference names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from ...core import Json
from ...endpoints import usual_finish_reason
from ._entries import CannotRead, Entry, NoReply, Pair, Unreadable
from ._fields import fields_of, unpacked
from ._messages import is_messages, messages_of, system_messages
from ._pairs import pair_of, replies_of

_CHAT_OPERATIONS = ("chat", "text_completion", "generate_content")
_OF_AN_AGENT = re.compile("agent|workflow|task|chain")  # in the name of an operation
_FAILED = (2, "STATUS_CODE_ERROR")
_NO_CONTENT = (
    "the span holds no messages, or they are cut short. Let the instrumentor record them: "
    "for OpenTelemetry's, set OTEL_SEMCONV_STABILITY_OPT_IN=gen_ai_latest_experimental and "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=span_only"
)
_DROPPED = "the tracer dropped some of the span's messages. Raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


def entries_in_spans(place: str, record: Json, by: Sequence[str]) -> Iterator[Entry]:
    """Yield an entry for each span of a call to a model. Other spans are skipped."""
    try:
        spans = [
            (_attributes((resource.get("resource") or {}).get("attributes")), span)
            for resource in record["resourceSpans"]
            for scope in resource.get("scopeSpans") or ()
            for span in scope.get("spans") or ()
        ]
    except _MALFORMED:
        raise CannotRead("its `resourceSpans` are not in OTLP's JSON form") from None
    for number, (of_resource, span) in enumerate(spans, start=1):
        own_place = f"{place}.{number}"
        try:
            if entry := _entry(own_place, span, of_resource, by):
                yield entry
        except CannotRead as fault:
            yield Unreadable(own_place, str(fault))
        except _MALFORMED:
            yield Unreadable(own_place, "the span is not in OTLP's JSON form")


def _entry(place: str, span: Json, of_resource: Json, by: Sequence[str]) -> Pair | NoReply | None:
    attributes = _attributes(span.get("attributes"))
    operation = attributes.get(
        "gen_ai.operation.name", "chat" if "gen_ai.input.messages" in attributes else ""
    )
    has_dropped = bool(int(span.get("droppedAttributesCount") or 0))
    is_openinference = attributes.get("openinference.span.kind") == "LLM" or any(
        key.startswith("llm.output_messages.") for key in attributes
    )
    is_older_form = any(key.startswith("gen_ai.completion") for key in attributes)  # which cannot be read
    has_messages = is_messages(unpacked(attributes.get("gen_ai.output.messages")))
    if "ai.prompt.messages" in attributes and not (is_openinference or has_messages):
        raise CannotRead("the span has the AI SDK's own attributes, and not OpenTelemetry's GenAI ones")
    is_a_call = is_openinference or is_older_form or operation in _CHAT_OPERATIONS
    if not (is_a_call or has_messages) or operation == "execute_tool":
        return None
    is_summary = not is_a_call and bool(_OF_AN_AGENT.search(str(operation)))
    if is_summary and not is_messages(unpacked(attributes.get("gen_ai.input.messages"))):
        return None
    has_output = any(key.startswith(("gen_ai.output.messages", "llm.output_messages.")) for key in attributes)
    if (span.get("status") or {}).get("code") in _FAILED and not has_output:
        return NoReply(place)
    pair = _openinference(place, attributes, has_dropped) if is_openinference else _genai(place, attributes)
    pair.id = pair.id or f"{span.get('traceId', '')}{span.get('spanId', '')}"
    pair.trace, pair.is_summary = str(span.get("traceId") or ""), is_summary
    pair.fields = fields_of({"time": span.get("startTimeUnixNano")} | of_resource | attributes, by)
    return pair


def _genai(place: str, attributes: Json) -> Pair:
    asked, choices = (unpacked(attributes.get(f"gen_ai.{side}.messages")) for side in ("input", "output"))
    if not (is_messages(asked) and is_messages(choices)):
        raise CannotRead(_NO_CONTENT)
    system = system_messages(unpacked(attributes.get("gen_ai.system_instructions")))
    if any(choice.get("role") == "tool" for choice in choices):  # an agent's whole turn, and no choices
        return Pair(place, system + messages_of(asked), replies_of(choices))
    branches = [
        (replies_of([choice]), usual_finish_reason(choice.get("finish_reason"))) for choice in choices
    ]
    if branches[1:] and int(attributes.get("gen_ai.request.choice.count") or 1) == 1:
        # Some instrumentors list each item of one reply as if it were a choice.
        joined = _with_calls_joined([message for replies, _ in branches for message in replies])
        branches = [(joined, branches[-1][1])] if len(joined) == 1 else branches
    first, *others = branches
    return Pair(place, system + messages_of(asked), *first, other_choices=others)


def _openinference(place: str, attributes: Json, has_dropped: bool) -> Pair:
    """Read an OpenInference span's pair from the API's own bodies, or else from its flattened messages."""
    request, response = (unpacked(attributes.get(f"{side}.value")) for side in ("input", "output"))
    is_of_responses = isinstance(response, dict) and is_messages(response.get("output"))
    if is_of_responses and is_messages(request):  # as the Agents SDK's instrumentor writes it
        request = {"instructions": response.get("instructions"), "input": request}
    if isinstance(request, dict) and isinstance(response, dict):
        if is_of_responses:  # it raises for a hosted tool's call, which the flattened messages would lack
            replies_of(response["output"])
        with suppress(CannotRead):
            if isinstance(pair := pair_of(place, {}, request, response), Pair):
                return pair
    asked, replies = (_listed(attributes, f"llm.{side}_messages.") for side in ("input", "output"))
    if has_dropped:  # the oldest attributes go first, so the first message that is left may not be whole
        asked = asked[1:]
    if not (asked and replies):
        raise CannotRead(_DROPPED if has_dropped else _NO_CONTENT)
    return Pair(
        place,
        _with_calls_joined(messages_of(list(map(_message, asked)))),
        _with_calls_joined(replies_of(list(map(_message, replies)))),
        usual_finish_reason(attributes.get("llm.finish_reason")),
        lack=_DROPPED if has_dropped else "",
    )


def _with_calls_joined(messages: list[Json]) -> list[Json]:
    """Join each message that has only calls to the reply before it, which the instrumentor took apart."""
    joined: list[Json] = []
    for message in messages:
        if (
            "tool_calls" in message
            and not message["content"]
            and joined
            and joined[-1]["role"] == "assistant"
        ):
            joined[-1] = joined[-1] | {
                "tool_calls": [*joined[-1].get("tool_calls", ()), *message["tool_calls"]]
            }
        else:
            joined.append(message)
    return joined


def _message(entry: Json) -> Json:
    parts = [
        {"type": part.get("message_content.type"), "text": part.get("message_content.text")}
        for part in _listed(entry, "message.contents.")
    ]
    calls = [
        {"id": call.get("tool_call.id")}
        | {key: call.get(f"tool_call.function.{key}") for key in ("name", "arguments")}
        for call in _listed(entry, "message.tool_calls.")
    ]
    older_call = {key: entry.get(f"message.function_call_{key}") for key in ("name", "arguments_json")}
    if older_call["name"]:
        calls.append({"name": older_call["name"], "arguments": older_call["arguments_json"]})
    call_id = entry.get("message.tool_call_id")
    return {
        "role": "tool" if call_id else entry.get("message.role"),
        "content": entry.get("message.content") or parts or None,
        "tool_calls": calls,
        "tool_call_id": call_id,
    }


def _listed(attributes: Json, prefix: str) -> list[Json]:
    """The list that keys such as `PREFIX.0.name` stand for."""
    entries: dict[int, Json] = {}
    for key, value in attributes.items():
        if key.startswith(prefix):
            index, _, rest = key.removeprefix(prefix).partition(".")
            entries.setdefault(int(index), {})[rest] = value
    return [entries[index] for index in sorted(entries)]


def _attributes(listed: list[Json] | None) -> Json:
    return {item["key"]: _plain(item.get("value") or {}) for item in listed or ()}


def _plain(value: Json) -> Any:
    match value:
        case {"stringValue": text}:
            return text
        case {"arrayValue": array}:
            return list(map(_plain, array.get("values") or ()))
        case {"kvlistValue": mapping}:
            return _attributes(mapping.get("values"))
        case {"intValue": number}:
            return int(number)
    return next(iter(value.values()), None)
