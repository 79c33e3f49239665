"""Rows of messages, written so that the `datasets` library loads them as TRL's trainers want them."""

import base64
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ...core import IMAGE_SCHEME, Json
from ._output import writing

ImageReader = Callable[[str], bytes]  # by an image's name
# What `datasets` reads from a Parquet file's metadata, to decode the column `images`.
_IMAGE_FEATURES = {"info": {"features": {"images": {"_type": "List", "feature": {"_type": "Image"}}}}}
_IMAGES = pa.list_(pa.struct({"bytes": pa.binary(), "path": pa.string()}))


def calls_are_readable(messages: list[Json]) -> bool:
    """Whether each call's arguments are a JSON object. Chat templates can show no other."""
    return all(_arguments(call) is not None for m in messages for call in m.get("tool_calls") or ())


def for_training(messages: list[Json]) -> list[Json]:
    """Copy messages into the form that chat templates take: arguments are mappings, and content is not null.

    An image is only marked by {"type": "image"}. `images_in` gives the images, in the same order.
    """
    copies = []
    for message in messages:
        content = message.get("content") or ""
        if isinstance(content, list):
            content = [{"type": "image"} if part["type"] == "image_url" else part for part in content]
        calls = [
            call | {"function": call["function"] | {"arguments": _arguments(call)}}
            for call in message.get("tool_calls") or ()
        ]
        copies.append(message | {"content": content} | ({"tool_calls": calls} if calls else {}))
    return copies


def images_in(messages: list[Json], read_image: ImageReader) -> list[Json]:
    parts = (part for m in messages if isinstance(m.get("content"), list) for part in m["content"])
    names = (p["image_url"]["url"].removeprefix(IMAGE_SCHEME) for p in parts if p["type"] == "image_url")
    return [{"bytes": read_image(name), "path": name} for name in names]


def _arguments(call: Json) -> Json | None:
    function = call.get("function")
    if not isinstance(function, dict):
        return None
    arguments = function.get("arguments") or {}
    try:
        parsed = orjson.loads(arguments.strip() or "{}") if isinstance(arguments, str) else arguments
    except orjson.JSONDecodeError:
        return None
    return parsed if isinstance(parsed, dict) else None


def write_rows(output: Path, rows: list[Json], message_columns: list[str]) -> None:
    """Write the rows as JSON Lines or Parquet.

    The column `images` is left out if it is empty, since TRL then wants a model that can see.
    """
    if not any(row["images"] for row in rows):
        rows = [{name: value for name, value in row.items() if name != "images"} for row in rows]
    messages = [message for row in rows for column in message_columns for message in row[column]]
    # Arrow gives a column one type, so where one message has parts, all text is given as parts.
    if any(isinstance(message["content"], list) for message in messages):
        for message in messages:
            if isinstance(text := message["content"], str):
                message["content"] = [{"type": "text", "text": text}] if text else []
    with writing(output) as partial:
        if output.suffix.lower() == ".parquet":
            pq.write_table(_table(rows, message_columns), partial, compression="zstd")
        else:
            with partial.open("wb") as file:
                file.writelines(map(_line, _each_shape_first(rows, message_columns)))


def _table(rows: list[Json], message_columns: list[str]) -> pa.Table:
    columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
    for name in message_columns:
        columns[name] = _message_column(columns[name])
    if "images" not in columns:
        return pa.table(columns)
    columns["images"] = pa.array(columns["images"], _IMAGES)
    return pa.table(columns, metadata={"huggingface": orjson.dumps(_IMAGE_FEATURES)})


def _message_column(chats: list[list[Json]]) -> pa.Array:
    """Each row's messages, as a column for Parquet.

    Unless all messages are plain text, each is JSON: a struct would give each the keys of all.
    """
    if all(m.keys() == {"role", "content"} and isinstance(m["content"], str) for chat in chats for m in chat):
        return pa.array(chats)
    texts = pa.array([[orjson.dumps(message).decode() for message in chat] for chat in chats])
    return texts.cast(pa.list_(pa.json_()))


def _line(row: Json) -> bytes:
    urls = [
        f"data:image/{image['path'].rpartition('.')[2]};base64,{base64.b64encode(image['bytes']).decode()}"
        for image in row.get("images", ())
    ]
    return orjson.dumps(row | {"images": urls} if urls else row) + b"\n"


def _each_shape_first(rows: list[Json], message_columns: list[str]) -> list[Json]:
    """The rows, with one of each shape moved to the front.

    `datasets` takes its types from the start of a JSON file, and fails on a key that first comes later.
    """
    firsts: dict[tuple[str, ...], int] = {}
    for index, row in enumerate(rows):
        for column in message_columns:
            for shape in _shapes(row[column], (column,)):
                firsts.setdefault(shape, index)
    leading = set(firsts.values())
    return [rows[index] for index in sorted(range(len(rows)), key=lambda index: index not in leading)]


def _shapes(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The path to each mapping in a value, followed by its keys."""
    if isinstance(value, dict):
        yield (*path, "has", *value)
        for key, item in value.items():
            yield from _shapes(item, (*path, key))
    elif isinstance(value, list):
        for item in value:
            yield from _shapes(item, path)
