"""Handing an assistant's message back as it came, so that a model keeps its reasoning between tool calls."""

import json
from typing import Any

from ...core import Json
from .._provider import ORIGINAL
from ._json import as_object, as_objects


def kept(api: str, message: Json | list[Json]) -> str:
    """The JSON text that stores a message as it came, with the name of its API, as a reply's `original`."""
    return json.dumps({"api": api, "message": message}, ensure_ascii=False)


def original_of(message: Json, api: str) -> Any:
    """The message as the model sent it, or None if that was not stored or came by another API."""
    original = as_object(message.get(ORIGINAL))
    return original.get("message") if original.get("api") == api else None


def original_items(message: Json, api: str, call_type: str, id_field: str) -> list[Json]:
    """A message's original blocks or items, with the call ids that the tools' results refer to."""
    ids = iter([call["id"] for call in message.get("tool_calls") or []])
    items = []
    for item in as_objects(original_of(message, api)):
        if item.get("type") != call_type:
            items.append(dict(item))
        elif call_id := next(ids, None):
            items.append(item | {id_field: call_id})
    return items
