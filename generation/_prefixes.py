"""The beginnings that requests share. A provider that has one in its cache bills a tenth of its price."""

import hashlib
from dataclasses import dataclass

import orjson

from ..endpoints import CachePoint
from ._requests import Request, image_names

# Providers cache 1,024 tokens or more. In some scripts a token has only three bytes.
MIN_CACHED_BYTES = 3 * 1024


@dataclass(frozen=True, slots=True)
class Prefix:
    key: bytes
    text_bytes: int
    images: int
    is_shared: bool  # it ends at one of the request's cache points


def prefixes_of(request: Request) -> list[Prefix]:
    """The request's prefixes that may be long enough to be cached, shortest first.

    One ends after each message, and one at each cache point within a message.
    """
    found, points = [], request.cache_points
    tools = orjson.dumps(request.tools)
    hashed, size, images = hashlib.blake2b(tools, digest_size=16), len(tools), 0
    for index, message in enumerate(request.messages):
        for point in points:
            if point.message == index and point.characters is not None:
                start, part = (
                    hashed.copy(),
                    str(message["content"])[: point.characters].encode(errors="replace"),
                )
                start.update(part)
                found.append(Prefix(start.digest(), size + len(part), images, True))
        hashed.update(text := orjson.dumps(message))
        size, images = size + len(text), images + len(image_names([message]))
        found.append(Prefix(hashed.digest(), size, images, CachePoint(index) in points))
    return [prefix for prefix in found if prefix.images or prefix.text_bytes >= MIN_CACHED_BYTES]


def cache_points_in(request: Request, *, whole_is_shared: bool) -> tuple[CachePoint, ...]:
    """Where a conversation's request may share its beginning with others. Anthropic takes up to four.

    Other examples share the tools, the system prompt and perhaps the history. The request before this one
    ended where the assistant last spoke. Other samples, and the requests that follow, share the whole.
    """
    roles = [message["role"] for message in request.messages]
    opening = next((i for i, role in enumerate(roles) if role not in ("system", "developer")), len(roles))
    last_spoke = max((index for index, role in enumerate(roles) if role == "assistant"), default=0)
    lengths = {opening, last_spoke, len(roles) - 1, len(roles) if whole_is_shared else 0}
    after_tools = [CachePoint(0, 0)] if request.tools and not opening else []
    return (*after_tools, *(CachePoint(length - 1) for length in sorted(lengths) if length > 0))
