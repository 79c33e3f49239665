"""Marking where a shared prefix ends. Anthropic caches only what is marked."""

from ...core import Json
from .._provider import CachePoint
from ._json import as_object, as_text

MAX_MARKS = 4  # in one request
_MARK = "cache_control"


def mark_prefixes(
    points: tuple[CachePoint, ...], tools: list[Json], messages: list[list[Json]], params: Json
) -> None:
    """Add a cache mark at each point, in place. The user's own marks stay, and count towards MAX_MARKS."""
    blocks = [*tools, *(block for message in messages for block in message), params]
    room = max(0, MAX_MARKS - sum(_MARK in block for block in blocks))
    # Copy the user's mark for the whole request, since a short-lived mark may not precede a long-lived one.
    mark = as_object(params.get(_MARK)) or {"type": "ephemeral"}
    for point in points[max(0, len(points) - room) :]:
        own = messages[point.message]
        count = len(own) if point.characters is None else _split(own, point.characters)
        before = [block for message in messages[: point.message] for block in message]
        if markable := [*tools, *filter(_takes_a_mark, [*before, *own[:count]])]:
            markable[-1].setdefault(_MARK, mark)


def _split(blocks: list[Json], characters: int) -> int:
    """Split a block so that one ends after that many characters, and return how many blocks reach there."""
    for index, block in enumerate(blocks):
        text = as_text(block.get("text"))
        head, tail = text[:characters], text[characters:]
        if tail and not head.strip():  # a blank block is rejected
            return index
        if tail.strip():
            blocks[index : index + 1] = [{"type": "text", "text": head}, block | {"text": tail}]
        if text and len(text) >= characters:
            return index + 1
        characters -= len(text)
    return len(blocks)


def _takes_a_mark(block: Json) -> bool:
    if block.get("type") == "text":
        return bool(as_text(block.get("text")).strip())
    return block.get("type") not in ("thinking", "redacted_thinking")
