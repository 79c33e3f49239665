"""A gateway's record of one request and its response."""

import re
from typing import Any

import orjson

from ...core import Json
from ...endpoints import usual_finish_reason
from ._entries import CannotRead, NoReply, Pair
from ._fields import unpacked
from ._messages import is_message, is_messages, messages_of, system_messages

# The texts that a message with no role may have. An object with others is the model's own answer in JSON.
_TEXTS_OF_A_MESSAGE = {
    *("content", "refusal", "reasoning", "reasoning_content"),
    *("id", "type", "name", "model", "stop_reason", "stop_sequence", "finish_reason"),
}
_RAW_BODY = re.compile(
    r"""\s*((event|data): ?.*\s+)*data: ?\{|\s*[\[{].*["'](choices|role)["']\s*:""", re.DOTALL
)


def pair_of(place: str, record: Json, request: Any, response: Any) -> Pair | NoReply:
    request, body = _body(request), _body(response)
    if has_failed(record, body):
        return NoReply(place)
    asked, (replies, finish_reason) = _asked(request), _replies(body, response)
    pair = Pair(place, asked, replies, usual_finish_reason(finish_reason))
    pair.id = str((isinstance(body, dict) and body.get("id")) or record.get("request_id") or "")
    if isinstance(body, dict) and isinstance(choices := body.get("choices"), list):
        others = (_replies({"choices": [choice]}, None) for choice in choices[1:])
        pair.other_choices = [(messages, usual_finish_reason(reason)) for messages, reason in others]
    if isinstance(request, dict) and (earlier := request.get("previous_response_id")):
        pair.continues = str(earlier)
        pair.lack = "its history is in an earlier response, which the logs do not hold"
    return pair


def _body(value: Any) -> Any:
    value = unpacked(value)
    return unpacked(value["body"]) if isinstance(value, dict) and "body" in value else value


def has_failed(record: Json, response: Any) -> bool:
    if isinstance(response, dict) and response.get("error"):
        return not any(response.get(key) for key in ("choices", "content", "output"))
    status = str(record.get("status_code") or record.get("status") or "").lower()
    return not response and bool(record.get("error") or status.startswith(("4", "5", "fail", "error")))


def _asked(request: Any) -> list[Json]:
    system = []
    if isinstance(request, dict):
        system = system_messages(request.get("system") or request.get("instructions"))
        request = unpacked(request.get("messages") or request.get("input"))
    if isinstance(request, str) and request and not _RAW_BODY.match(request[:2000]):
        return [*system, {"role": "user", "content": request}]
    if not is_messages(request):
        raise CannotRead("its request holds no list of messages")
    return system + messages_of(request)


def _replies(body: Any, as_logged: Any) -> tuple[list[Json], Any]:
    """The model's messages in a response, and why it stopped."""
    match body:
        case {"choices": [{"message": dict(message)} as choice, *_]}:
            entries, reason = [{"role": "assistant"} | message], choice.get("finish_reason")
        case {"output": list(items)} if is_messages(items):
            details = body.get("incomplete_details")
            entries, reason = items, isinstance(details, dict) and details.get("reason")
        case {"content": _} if not _is_a_message(body):
            entries, reason = (
                [{"role": "assistant", "content": orjson.dumps(body, default=str).decode()}],
                None,
            )
        case dict() if _is_a_message(body):
            entries, reason = (
                [{"role": "assistant"} | body],
                body.get("stop_reason") or body.get("finish_reason"),
            )
        case list() if is_messages(body):
            entries, reason = body, None
        case _ if isinstance(as_logged, str) and as_logged and not _RAW_BODY.match(as_logged[:2000]):
            entries, reason = [{"role": "assistant", "content": as_logged}], None
        case _:
            raise CannotRead("its response is missing, cut short, a raw stream, or of an unknown form")
    return replies_of(entries), reason


def _is_a_message(body: Json) -> bool:
    if is_message(body) or "tool_calls" in body:
        return True
    texts = {key for key, value in body.items() if value and isinstance(value, str)}
    return "content" in body and texts <= _TEXTS_OF_A_MESSAGE


def replies_of(entries: list[Any]) -> list[Json]:
    replies = messages_of(entries)
    while replies and replies[-1]["role"] == "tool":
        replies.pop()
    if not replies or replies[-1]["role"] != "assistant":
        raise CannotRead("its response holds no message of the model's")
    return replies
