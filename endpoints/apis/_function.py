"""The team's own application as a model: a Python function from messages and tools to a reply."""

import asyncio
import inspect
from concurrent.futures import Future
from dataclasses import replace
from typing import Any

import orjson

from ...core import Json, describe_error, load_function
from .._provider import Completion, Prompt
from .._threads import in_a_thread
from ..faults import Fault, Kind, Secrets, classify
from ._anthropic_format import read_message
from ._chat import chat_body, read_chat
from ._json import as_object, as_objects, pieces, with_written_arguments

_ADVICE = "Mend the function, and run it again."


class Function:
    def __init__(self, reference: str, timeout: float, secrets: Secrets) -> None:
        self._function, self._timeout, self._secrets = load_function(reference), timeout, secrets
        self._parameters = list(inspect.signature(self._function).parameters.values())

    async def generate(self, prompt: Prompt) -> Completion:
        # Through JSON, so that the function gets a copy of its own, with the images in it.
        body = orjson.loads(b"".join(pieces(chat_body(prompt), prompt.images)))
        arguments = self._arguments(body.get("tools", []), dict(prompt.params))
        if prompt.conversation_id:
            arguments["conversation_id"] = prompt.conversation_id
        outcome = in_a_thread(lambda: self._function(body["messages"], **arguments))
        try:
            return await self._awaited_completion(outcome)
        except Fault as fault:
            fault.may_be_billed = True  # whatever went wrong, the function may have asked a model first
            raise

    async def close(self) -> None:
        pass

    async def _awaited_completion(self, outcome: Future[tuple[Any, BaseException | None]]) -> Completion:
        try:
            async with asyncio.timeout(self._timeout):
                returned, error = await asyncio.wrap_future(outcome)
        except TimeoutError:
            raise Fault(Kind.REJECTED, f"The function took over {self._timeout:g} s.", _ADVICE) from None
        if error:
            raise _fault(error, self._secrets)
        return replace(_completion(returned), original=None)

    def _arguments(self, tools: list[Json], params: Json) -> Json:
        """The keyword arguments that the function takes, of `tools` and `params`."""
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in self._parameters)
        names = {parameter.name for parameter in self._parameters[1:]}
        if tools and not (takes_any or "tools" in names):
            advice = "Give it a second parameter, `tools`."
            raise Fault(Kind.UNSUPPORTED, "The request has tools, and the function takes none.", advice)
        return {
            name: value
            for name, value in (("tools", tools), ("params", params))
            if takes_any or name in names
        }


def _fault(error: BaseException, secrets: Secrets) -> Fault:
    """The Fault for what a function raised. An error with a `status_code` is read as a server's would be."""
    said = f"The function raised {describe_error(error, secrets.out_of_error)}"
    if isinstance(status := getattr(error, "status_code", None), int):
        return classify(status, {"message": said}, {}, secrets)
    if isinstance(error, ConnectionError | TimeoutError):
        return Fault(Kind.UNREACHABLE if isinstance(error, ConnectionRefusedError) else Kind.LOST, said)
    return Fault(Kind.REJECTED, said, _ADVICE)


def _completion(returned: Any) -> Completion:
    """Read what a function returned: text, or a reply of OpenAI's, Anthropic's or LangChain's."""
    if isinstance(returned, str):
        return Completion(returned, finish_reason="stop")
    try:
        body = orjson.loads(orjson.dumps(returned, default=lambda value: value.model_dump()))
    except TypeError:
        body = None
    if isinstance(body, dict) and body.get("choices"):
        return read_chat(body)
    match body:
        case {"type": "message", "content": list(), "stop_reason": str()}:
            return read_message(body)
    if isinstance(body, dict) and body.keys() & {"content", "tool_calls", "refusal"} and _is_readable(body):
        calls = [_in_the_usual_form(call) for call in as_objects(body.get("tool_calls"))]
        calls += map(_in_the_usual_form, as_objects(body.get("invalid_tool_calls")))
        about = as_object(body.get("response_metadata")) | body  # where LangChain has it
        given = about.get("finish_reason") or about.get("stop_reason")
        choice: Json = {"message": body | {"tool_calls": calls or body.get("tool_calls")}}
        choice["finish_reason"] = given or ("tool_calls" if calls else "stop")
        return read_chat({"choices": [choice], "usage": body.get("usage")})
    advice = 'It should return text, or a message such as {"content": …, "tool_calls": …}.'
    raise Fault(Kind.REJECTED, f"The function returned a {type(returned).__name__}.", advice)


def _is_readable(message: Json) -> bool:
    """Whether all of a message's content is text or reasoning, or a copy of its calls."""
    content = message.get("content") or []
    if not isinstance(content, list):
        return isinstance(content, str)
    kinds = ("thinking", "redacted_thinking", "reasoning", "reasoning_content")
    kinds += ("tool_use", "tool_call", "function_call") if message.get("tool_calls") else ()
    return all(isinstance(part, dict) and ("text" in part or part.get("type") in kinds) for part in content)


def _in_the_usual_form(call: Json) -> Json:
    """A call in OpenAI's form, also if it was in LangChain's."""
    key = next((key for key in ("args", "input") if key in call and "function" not in call), None)
    if key is None:
        return call
    function = with_written_arguments({"name": call.get("name"), "arguments": call[key]})
    return {"id": call.get("id"), "type": "function", "function": function}
