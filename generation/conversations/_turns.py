"""One turn of a conversation: the model's reply, after any calls that the tools answer."""

import json
from dataclasses import dataclass, field, replace

from ...core import Json, Transcript
from ...endpoints import Reply
from .._prefixes import cache_points_in
from .._requests import Request
from ._sessions import Ask
from ._speakers import Speaker
from ._tool_functions import NotRun


@dataclass(slots=True)
class Exchange:
    """One sample of one turn: its last request and reply, after any tool calls."""

    request: Request
    reply: Reply
    earlier: int = 0  # how many of the request's messages are those of earlier turns
    steps: list[Json] | None = None  # the tool calls and their results, which end the request
    added_to_history: list[Json] | None = None
    buyers: set[str | None] = field(default_factory=set)  # the results that paid for its earlier replies
    cut_short: str | None = None  # see Answer


async def take_turn(
    request: Request, transcript: Transcript, tools: Speaker, ask: Ask, earlier: int, buyers: set[str | None]
) -> Exchange:
    """Ask the model, and ask again for as long as the tools answer its calls."""
    reply, steps, calls_made = await ask(request), [], 0
    while calls := tool_calls_in(reply.tool_calls):
        if reply.finish_reason == "length" or reply.status == "refused":
            break  # a call may be half written, and the checks must see that the reply is not whole
        calls = [
            {"type": "function"} | call | {"id": call.get("id") or f"made{number:05d}"}
            for number, call in enumerate(calls, calls_made + 1)
        ]
        calling = {"role": "assistant", "content": reply.response or None, "tool_calls": calls}
        transcript = transcript.with_messages([calling], request.turn, tested=True)
        try:
            results = await tools.speak(transcript)
        except NotRun as cause:
            return Exchange(request, Reply("unasked", error=str(cause)), earlier, steps, buyers=buyers)
        if not results:
            break
        transcript = transcript.with_messages(results, request.turn)
        steps += [calling, *results]
        calls_made += len(calls)
        buyers.add(reply.bought_by)
        original = {len(request.messages): json.loads(reply.original)} if reply.original else {}
        request = replace(
            request, messages=[*request.messages, calling, *results], originals=request.originals | original
        )
        request.cache_points = cache_points_in(request, whole_is_shared=True)
        reply = await ask(request)
    if reply.original and not reply.tool_calls:  # a service's own calls, or what a model said on the way
        steps += (before := json.loads(reply.original))
        request = replace(request, messages=[*request.messages, *before])
    return Exchange(request, reply, earlier, steps, buyers=buyers)


def tool_calls_in(stored: str | None) -> list[Json]:
    """A reply's tool calls as a list of objects. They are stored in whatever shape the server gave them."""
    calls = json.loads(stored or "[]")
    return [call for call in (calls if isinstance(calls, list) else [calls]) if isinstance(call, dict)]


def in_role(message: Json, system_role: str) -> Json:
    return message | {"role": system_role} if message["role"] == "system" else message


def with_reminder(message: Json, reminder: str) -> Json:
    content = message["content"]
    if not reminder:
        return message
    if isinstance(content, str):
        return message | {"content": f"{content}\n{reminder}"}
    if content[-1]["type"] != "text":
        return message | {"content": [*content, {"type": "text", "text": reminder}]}
    return message | {
        "content": [*content[:-1], content[-1] | {"text": f"{content[-1]['text']}\n{reminder}"}]
    }
