"""Writing a request's JSON around its images, and reading a server's, which may have any shape."""

import json
from collections.abc import Mapping
from typing import Any

import orjson

from ...core import IMAGE_SCHEME, Json
from .._provider import Prompt

_GAP = b"\0"  # stands on either side of an image's name. Written JSON never holds this byte


class Events(list[Json]):
    """The data of a stream's events that are objects, in order. `everything` also has those that are text."""

    def __init__(self, everything: list[Any]) -> None:
        super().__init__(data for data in everything if isinstance(data, dict))
        self.everything = everything


def image_name(part: Json) -> str | None:
    return part["image_url"]["url"].removeprefix(IMAGE_SCHEME) if part["type"] == "image_url" else None


def media_type(name: str) -> str:
    return f"image/{name.rpartition('.')[2]}"


def image_data(name: str, prefix: str = "") -> orjson.Fragment:
    """A placeholder for an image's base64 text in a body, which `pieces` replaces with the image."""
    return orjson.Fragment(b'"%s%s%s%s"' % (prefix.encode(), _GAP, name.encode(), _GAP))


def image_url(name: str, prompt: Prompt) -> orjson.Fragment | str:
    """A data URL, or only the image's name where the prompt is being shown and not sent."""
    return image_data(name, f"data:{media_type(name)};base64,") if prompt.images else IMAGE_SCHEME + name


def pieces(body: Json, images: Mapping[str, bytes]) -> list[bytes]:
    """The body's JSON in pieces, so that images, which a chat sends in every turn, are never copied."""
    written = orjson.dumps(body)
    if not images:
        return [written]
    return [images[piece.decode()] if index % 2 else piece for index, piece in enumerate(written.split(_GAP))]


def as_object(value: Any) -> Json:
    """The value if it is an object, or else a list's first item if that is one. Otherwise `{}`."""
    value = value[0] if isinstance(value, list) and value else value
    return value if isinstance(value, dict) else {}


def as_objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str:
    """The value if it is a string, or the joined text of a list of parts. Otherwise empty."""
    if isinstance(value, list):
        return "".join(as_text(part.get("text")) for part in as_objects(value))
    return value if isinstance(value, str) else ""


def written_arguments(function: Json) -> str:
    """A call's arguments as text. Some servers give them as an object."""
    arguments = function.get("arguments") or ""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)


def with_written_arguments(function: Json) -> Json:
    """Return a call's function with its arguments as JSON text, the only form that some servers take."""
    written = written_arguments(function)
    return function | {"arguments": written if written.strip() else "{}"}


def as_count(value: Any) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**40 else None
