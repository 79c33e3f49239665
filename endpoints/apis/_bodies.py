"""The bytes of requests and replies."""

import json
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx2

from ..faults import Fault, Kind
from ._json import Events

MAX_REPLY_BYTES = 16 * 2**20
MAX_STREAM_BYTES = 128 * 2**20  # each token comes in an event of its own
_STREAM_OPENINGS = (b"data:", b"event:", b":", b"id:", b"retry:")
_OPENS_JSON = re.compile(r'\s*(?:\{|\[\s*[{"]|".*"\s*\Z)', re.DOTALL)
_LAST_EVENT = re.compile(rb'data: ?(?:\[DONE\]|.*"type": ?"(?:message_stop|response\.completed)".*\})\s*\Z')
_DECODER = json.JSONDecoder(strict=False)


class RequestBody:
    """A body that is sent in pieces, so that no image is copied into it. A redirect can read it again."""

    def __init__(self, pieces: list[bytes]) -> None:
        self._pieces = pieces

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for piece in self._pieces:
            yield piece


async def bounded_content(response: httpx2.Response) -> bytearray:
    content = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > (limit := MAX_STREAM_BYTES if _is_stream(content) else MAX_REPLY_BYTES):
                message = f"The reply is over the limit of {limit >> 20} MB."
                raise Fault(Kind.REJECTED, message, "Lower --max-tokens.", may_be_billed=True)
    except httpx2.TransportError:
        # A server may hang up without ending the body, once the stream itself has ended.
        if not (_is_stream(content) and _LAST_EVENT.search(content[content.rstrip().rfind(b"\n") :])):
            raise
    return content


def parsed_body(response: httpx2.Response, content: bytearray) -> Any:
    """Parse a body as JSON, or as Events if it is a stream, asked for or not. An error's may stay text."""
    text = content.decode("utf-8-sig", errors="replace")
    try:
        return _events(text, response.request) if _is_stream(content) else _DECODER.decode(text)
    except (ValueError, RecursionError):
        if response.is_success:
            raise Fault(Kind.LOST, "The server's reply is not JSON.", status=response.status_code) from None
        return text


def _is_stream(content: bytearray) -> bool:
    return content[:200].lstrip().startswith(_STREAM_OPENINGS)


def _events(text: str, request: httpx2.Request) -> Events:
    """Parse a stream's events with httpx2, since the SDKs' own streams fail on events that hold no data."""
    headers = {"content-type": "text/event-stream"}
    whole = httpx2.Response(200, headers=headers, text=f"{text}\n\n", request=request)
    everything = []
    for event in httpx2.EventSource(whole, max_event_size=None):
        if event.data.strip() != "[DONE]" and event.data:
            data = _DECODER.decode(event.data.strip()) if _OPENS_JSON.match(event.data) else event.data
            is_unmarked_error = event.event == "error" and not (isinstance(data, dict) and "error" in data)
            everything.append({"error": data} if is_unmarked_error else data)
    return Events(everything)
