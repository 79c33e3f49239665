"""A planned request, its key, and the body that is sent for it."""

from collections.abc import Mapping
from dataclasses import dataclass

import orjson

from ..core import IMAGE_SCHEME, Cell, Json, digest
from ._results import Result

TEMPLATE_TOKENS = 256  # room for what a chat template adds to the messages


@dataclass(slots=True)
class Request:
    result: Result
    cell: Cell
    example_id: str
    turn: int
    sample: int
    messages: list[Json]
    tools: list[Json]
    urgency: int = 0  # how many turns wait for this one

    def key(self) -> str:
        """Equal keys mean that one reply serves both. This encoding is part of the store's format."""
        model = self.result.model
        planned = {"messages": self.messages, "tools": self.tools, "params": self.result.params}
        return digest([model.address.name, model.id, planned, self.sample, self.result.snapshot])

    def params(self) -> Json:
        params = dict(self.result.params)
        if "seed" in params:  # else the samples would all be the same
            params["seed"] += self.sample
        return params

    def body(self, params: Json, images: Mapping[str, orjson.Fragment]) -> bytes:
        messages = [_with_images(message, images) for message in self.messages] if images else self.messages
        tools = {"tools": self.tools} if self.tools else {}
        return orjson.dumps({"model": self.result.model.id, "messages": messages, **tools, **params})

    def text_bytes(self) -> int:
        return len(orjson.dumps([self.messages, self.tools]))

    def token_cap(self) -> int:
        return self.result.params.get("max_completion_tokens") or self.result.params["max_tokens"]

    def worst_cost(self) -> float:
        """The most that a reply can cost: no token is shorter than a byte."""
        image_tokens = len(image_names(self.messages)) * self.result.model.traits.image_tokens
        prompt_tokens = self.text_bytes() + image_tokens + TEMPLATE_TOKENS
        return self.result.model.cost(prompt_tokens, self.token_cap()) or 0.0


def image_names(messages: list[Json]) -> list[str]:
    contents = (message["content"] for message in messages if isinstance(message.get("content"), list))
    return [name for content in contents for part in content if (name := _image_name(part))]


def _image_name(part: Json) -> str | None:
    return part["image_url"]["url"].removeprefix(IMAGE_SCHEME) if part["type"] == "image_url" else None


def _with_images(message: Json, images: Mapping[str, orjson.Fragment]) -> Json:
    if not isinstance(message.get("content"), list):
        return message
    parts = [
        part | {"image_url": {"url": images[name]}} if (name := _image_name(part)) else part
        for part in message["content"]
    ]
    return message | {"content": parts}
