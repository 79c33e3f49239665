"""The team's deployed service as a model: JSON of its own shape goes to its URL."""

import json
import logging
from collections.abc import Iterator
from typing import Any

import jmespath
import orjson
from jmespath.exceptions import JMESPathError

from ...core import MARK, NOT_REPORTED, Json
from .._model import ServiceForm
from .._provider import Completion, Prompt
from .._reply import FILTERED, UNFINISHED, usual_finish_reason
from ..faults import Fault, Kind
from ._access import Access
from ._chat import chat_body
from ._json import Events, as_text, pieces
from ._missed_calls import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    key_of_missed_calls,
    keys_in,
    objects_in,
    with_empty_lists_for_null,
)

_MADE = "service-"  # begins the id of each call that the service has made itself
_RESULT_KEYS = ("result", "output", "response", "observation")
_FINISH_KEYS = ("finish_reason", "finishReason", "stop_reason", "stopReason")
_ABOUT_A_CALL = {"id", "call_id", "tool_call_id", "type", "status"}
log = logging.getLogger("heedbench")


class Service:
    def __init__(self, form: ServiceForm, access: Access) -> None:
        self._form = form
        self._connection = access.connect()
        self._found_at_calls = set[bool]()  # whether a reply had that path, even with null or an empty list

    async def generate(self, prompt: Prompt) -> Completion:
        access = self._connection.access
        messages = orjson.loads(b"".join(pieces(chat_body(prompt), prompt.images)))["messages"]
        values = {
            "message": _last_said(messages),
            "messages": [message for message in messages if not _is_its_own_call(message)],
            "conversation_id": prompt.conversation_id,
        }
        headers = {name: _filled(text, values) for name, text in access.headers.items() if MARK.search(text)}
        body = orjson.dumps(_filled(self._form.body, values))
        try:
            reply = await self._connection.post(_filled(access.address.base_url, values), [body], headers)
        except Fault as fault:
            if fault.status in (404, 405, 415, 422) and not fault.may_pass:
                fault.advice = "Check the model's `url` and `body`."
            raise
        if isinstance(reply, Events):
            last, reply = reply[-1:], list(reply) or reply.everything
        else:
            last = [reply] if isinstance(reply, dict) else []
        # An earlier event's error may be a tool's, which the service got over.
        access.raise_any_error(*filter(_tells_of_an_error, last))
        return self._completion(reply, len(prompt.messages))

    async def close(self) -> None:
        if self._found_at_calls == {False}:
            log.warning(
                f"No reply of the service had anything at {self._form.calls}. If the model's `calls` is "
                "misspelt, every call is missed, and a rule that forbids one only seems to be kept."
            )
        await self._connection.close()

    def _completion(self, reply: Any, first_id: int) -> Completion:
        form = self._form
        steps = list(self._made_calls(reply, first_id)) if form.calls else []
        text = self._at(form.answer, reply)
        if not isinstance(text, str) and not (text is None and steps):
            raise self._misread(f"has no text at {form.answer}", reply, "`answer`")
        original = json.dumps(steps, ensure_ascii=False) if steps else None
        return Completion(text or "", finish_reason=_finish_reason(reply, form), original=original)

    def _made_calls(self, reply: Any, first_id: int) -> Iterator[Json]:
        """Yield the tool calls that the service reports, as messages, each followed by its results.

        Calls count as made one by one, except that those in a nested list were made together.
        """
        path = self._form.calls or ""
        listed = self._at(path, reply)
        has_the_path = listed is not None or self._at(path, with_empty_lists_for_null(reply)) is not None
        if not listed and (key := key_of_missed_calls(reply, self._form, has_the_path=has_the_path)):
            shown = self._connection.access.secrets.out_of_error(json.dumps(key, ensure_ascii=False))
            keys = f"`calls`. If {shown} holds no calls, give the model not_calls = [{shown}]"
            raise self._misread(f"has no calls at {path}, but may have some at {shown}", reply, keys)
        self._found_at_calls.add(has_the_path)
        for number, item in enumerate(listed if isinstance(listed, list) else [listed] if listed else []):
            together = [_read_call(call) for call in (item if isinstance(item, list) else [item])]
            calls, results = [], []
            for index, call in enumerate(together):
                if call is None:
                    raise self._misread(f"has a call at {path} with no `name`", item, "`calls`")
                call_id, (function, result) = f"{_MADE}{first_id}-{number}-{index}", call
                calls.append({"id": call_id, "type": "function", "function": function})
                if result is not None:
                    results.append({"role": "tool", "tool_call_id": call_id, "content": result})
            if calls:
                yield from ({"role": "assistant", "content": None, "tool_calls": calls}, *results)

    def _at(self, path: str, reply: Any) -> Any:
        try:
            return jmespath.search(path, reply)
        except JMESPathError:
            raise self._misread(f"does not fit {path}", reply, "`answer` and `calls`") from None

    def _misread(self, what: str, shown: Any, keys: str) -> Fault:
        said = self._connection.access.secrets.out_of_error(json.dumps(shown, ensure_ascii=False))
        message = f"The service's reply {what}: {said}"
        return Fault(Kind.REJECTED, message, f"Check the model's {keys}.", may_be_billed=True)


def _tells_of_an_error(reply: Json) -> bool:
    """Some services always send the key, as in `"error": {"code": 0, "message": ""}`."""
    error = reply.get("error")
    return any(error.values()) if isinstance(error, dict) else bool(error) or reply.get("type") == "error"


def _finish_reason(reply: Any, form: ServiceForm) -> str:
    """The last that the reply passes on from its model, if that says it is not whole. Otherwise `stop`."""
    of_calls = tuple(keys_in(form.calls) - keys_in(form.answer))
    given = [own[key] for _, own in objects_in(reply, of_calls) for key in _FINISH_KEYS if own.get(key)]
    reason = usual_finish_reason(given[-1]) if given else None
    return reason if reason and reason in ("length", FILTERED, *UNFINISHED) else "stop"


def _filled(form: Any, values: Json) -> Any:
    """Fill in a form's `{{marks}}`. A lone mark keeps its value's type. Marks in values stay as they are."""
    if isinstance(form, dict):
        return {name: _filled(item, values) for name, item in form.items()}
    if isinstance(form, list):
        return [_filled(item, values) for item in form]
    if not isinstance(form, str):
        return form
    if whole := MARK.fullmatch(form):
        return values[whole[1]]
    return MARK.sub(lambda mark: values[mark[1]], form)


def _last_said(messages: list[Json]) -> str:
    """All that the user has said since anyone else spoke."""
    start = max((n + 1 for n, message in enumerate(messages) if message["role"] != "user"), default=0)
    return "\n\n".join(as_text(message["content"]) for message in messages[start:])


def _is_its_own_call(message: Json) -> bool:
    """Whether a message is the service's own call or its result. Its clients never see or send those."""
    ids = [message.get("tool_call_id"), *(call.get("id") for call in message.get("tool_calls") or ())]
    return any(str(call_id).startswith(_MADE) for call_id in ids)


def _read_call(call: Any) -> tuple[Json, str | None] | None:
    """The call's name and arguments, and its result if it has one. None if it cannot be read."""
    if isinstance(call, str):
        return {"name": call, "arguments": NOT_REPORTED}, None
    if not isinstance(call, dict):
        return None
    fields = call | call["function"] if isinstance(call.get("function"), dict) else call
    name_key = next((key for key in NAME_KEYS if isinstance(fields.get(key), str)), None)
    if name_key is None:
        return None
    # With no key for them, the arguments stand beside the name.
    beside = {key: value for key, value in fields.items() if key not in (name_key, "function", *_RESULT_KEYS)}
    arguments = next((fields[key] or {} for key in ARGUMENT_KEYS if fields.get(key) is not None), None)
    if arguments is None:  # a misspelt path gives null too
        is_beside = beside.keys() - _ABOUT_A_CALL and beside.keys().isdisjoint(ARGUMENT_KEYS)
        arguments = beside if is_beside else NOT_REPORTED
    result = next((_as_json(fields[key]) for key in _RESULT_KEYS if key in fields), None)
    return {"name": fields[name_key], "arguments": _as_json(arguments)}, result


def _as_json(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
