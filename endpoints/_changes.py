"""Changes to a prompt that a server's errors ask for. None merges roles or switches reasoning off."""

from dataclasses import replace
from typing import NamedTuple

from ..core import Json, digest
from ._model import TOKEN_CAPS
from ._provider import ORIGINAL, Prompt

# Sampling parameters, in the order in which they are left out if an error names several.
SAMPLING = (
    *("top_k", "min_p", "top_p", "seed", "presence_penalty", "frequency_penalty", "repetition_penalty"),
    *("logit_bias", "top_logprobs", "logprobs", "parallel_tool_calls", "stop", "temperature"),
)
OWN_FIELDS = ("stream_options", "cache_control", "include")  # providers add these, and can do without
STAND_INS = (" ", ".")  # sent for an empty answer in a chat's history, and tried in this order
SKIP_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Change(NamedTuple):
    name: str
    value: str | int = ""


def changed(prompt: Prompt, changes: frozenset[Change]) -> tuple[Prompt, str | None]:
    """The prompt as it is sent, and a sentence on how it differs from the planned one."""
    address, names = prompt.model.address, {change.name for change in changes}
    params, made = _changed_params(prompt.params, changes) if changes else (prompt.params, [])
    schema = prompt.reply_schema if _may_ask_for_a_schema(prompt) else None
    if schema and "no_schema" in names:
        schema = None
        made.append("no structured output was asked for")
    elif schema:
        described = {"name": "reply", "strict": True, "schema": schema}
        params = params | {"response_format": {"type": "json_schema", "json_schema": described}}
    messages = prompt.messages
    if names & _HISTORY.keys():
        stand_in = max((str(change.value) for change in changes if change.name == "stand_in"), default="")
        for name in filter(names.__contains__, _HISTORY):
            before, messages = messages, [_changed_turn(message, name, stand_in) for message in messages]
            if messages != before:
                made.append(_HISTORY[name].format(stand_in))
    if "responses" in names:
        made.append("the Responses API was used")
    if "stream" in names:
        made.append("replies were streamed")
    sent = replace(
        prompt,
        messages=messages,
        params=params,
        reply_schema=schema,
        api="responses" if "responses" in names else address.api,
        stream=address.stream or "stream" in names,
        omitted=frozenset([*prompt.model.traits.omit, *(str(c.value) for c in changes if c.name == "omit")]),
    )
    return sent, f"As the model requires, {' and '.join(made)}." if made else None


def _may_ask_for_a_schema(prompt: Prompt) -> bool:
    """Whether to ask for structured output.

    Applications and `transformers serve` take none, and a `response_format` that is set or omitted stays so.
    """
    model = prompt.model
    is_settled = "response_format" in prompt.params or "response_format" in model.traits.omit
    return not (model.is_application or model.address.is_local or is_settled)


def _changed_params(planned: Json, changes: frozenset[Change]) -> tuple[Json, list[str]]:
    params, made = dict(planned), []
    if name := next((name for name in TOKEN_CAPS if params.get(name)), None):
        most = min((int(change.value) for change in changes if change.name == "cap"), default=params[name])
        if most < params[name]:
            params[name] = most
            made.append(f"the token cap was lowered to {most}")
        if Change("other_cap") in changes:
            other = TOKEN_CAPS[1 - TOKEN_CAPS.index(name)]
            params[other] = params.pop(name)
            made.append(f"{name} was sent as {other}")
    for name in SAMPLING:
        if name in params and Change("omit", name) in changes:
            del params[name]
            made.append(f"no {name} was sent")
    return params, made


_HISTORY = {
    "plain_history": "the model's reasoning was not handed back with its tool calls",
    "signature": "tool calls in the history were marked as having no thought signature",
    "reasoning_content": "tool calls in the history were given an empty reasoning_content",
    "call_ids": "tool calls in the history were given ids of nine letters and digits",
    "stand_in": "an empty answer in the history was sent as {!r}",
}


def _changed_turn(message: Json, change: str, stand_in: str) -> Json:
    calls = message.get("tool_calls")
    if change == "plain_history" and ORIGINAL in message:
        plain = [{n: value for n, value in call.items() if n != "extra_content"} for call in calls or []]
        return {n: value for n, value in message.items() if n != ORIGINAL} | {"tool_calls": plain}
    if change == "signature" and calls:
        return message | {"tool_calls": [{"extra_content": SKIP_SIGNATURE} | call for call in calls]}
    if change == "reasoning_content" and calls:
        return {"reasoning_content": ""} | message
    if change == "call_ids" and calls:
        return message | {"tool_calls": [call | {"id": digest(call.get("id"))[:9]} for call in calls]}
    if change == "call_ids" and message["role"] == "tool":
        return message | {"tool_call_id": digest(message.get("tool_call_id"))[:9]}
    if change == "stand_in" and message["role"] == "assistant" and not (calls or message.get("content")):
        return message | {"content": stand_in}
    return message
