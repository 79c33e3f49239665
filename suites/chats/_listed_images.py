"""Images that a chat lists apart from its messages, put where the messages mark them."""

import re
from collections.abc import Iterator
from typing import Any

from ...core import InputError, Json
from .._messages import message, text_part
from ._parts import image_part

_NUMBERED_KEY = re.compile(r"image[ _]?([0-9]{1,4})")
_MARK = re.compile(r"(<image>|<ImageHere>)")
_NUMBERED_MARK = re.compile(r"<\|?image[ _]?([0-9]{1,4})\|?>")
_PLACEHOLDER = image_part(None)


def with_listed_images(chat: Json, messages: list[Json]) -> list[Json]:
    """Put each image that the chat lists at its mark. Images with no mark go before the first question."""
    listed = _as_list(chat.pop("images", None))
    listed = listed + [source for source in _as_list(chat.pop("image", None)) if source not in listed]
    found = filter(None, map(_NUMBERED_KEY.fullmatch, list(chat)))
    numbered = {int(key[1]): chat.pop(key[0]) for key in found if chat[key[0]]}
    if numbered:
        messages, marked = _with_numbered(messages, numbered)
        listed += [source for number, source in sorted(numbered.items()) if number not in marked]
    return _with_unnumbered(messages, list(map(image_part, listed))) if listed else messages


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _with_numbered(messages: list[Json], sources: dict[int, Any]) -> tuple[list[Json], set[int]]:
    """Put images at marks such as <image 2>. Return the messages, and the numbers that were marked."""
    marked = set()

    def fill(part: Json | str) -> Json:
        if not isinstance(part, str):
            return part
        if int(part) not in sources:
            raise InputError(f"a question marks image {part}, but the chat has no image_{part}.")
        marked.add(int(part))
        return image_part(sources[int(part)])

    filled = [_with_parts(entry, list(map(fill, _split(entry, _NUMBERED_MARK)))) for entry in messages]
    return filled, marked


def _with_unnumbered(messages: list[Json], images: list[Json]) -> list[Json]:
    split = [[_PLACEHOLDER if isinstance(p, str) else p for p in _split(entry, _MARK)] for entry in messages]
    marks = sum(parts.count(_PLACEHOLDER) for parts in split)
    if not marks and (first := next(filter(None, split), None)):
        first[:] = [*[_PLACEHOLDER] * len(images), *map(_trimmed, first)]
    elif marks != len(images):
        raise InputError(f"the chat lists {len(images)} images, but its questions mark {marks} with <image>.")
    remaining = iter(images)
    return [
        _with_parts(entry, [next(remaining) if part == _PLACEHOLDER else part for part in parts])
        for entry, parts in zip(messages, split, strict=True)
    ]


def _split(entry: Json, mark: re.Pattern[str]) -> Iterator[Json | str]:
    """Yield the parts of a user's message, with its text split at each mark. Other roles yield nothing.

    A mark is yielded as a string: the text of the pattern's group.
    """
    if entry["role"] != "user":
        return
    content = entry["content"]
    for part in content if isinstance(content, list) else [text_part("" if content is None else content)]:
        pieces = mark.split(part["text"]) if isinstance(part.get("text"), str) else []
        if len(pieces) > 1:
            yield from (piece if n % 2 else text_part(piece.strip()) for n, piece in enumerate(pieces))
        else:
            yield part


def _trimmed(part: Json) -> Json:
    return text_part(part["text"].strip()) if isinstance(part.get("text"), str) else part


def _with_parts(entry: Json, parts: list[Json]) -> Json:
    return message("user", parts) if parts else entry
