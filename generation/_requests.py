"""A planned request: its key, its prompt, and how many tokens it may take."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from ..core import Cell, Json, digest
from ..endpoints import CachePoint, Prompt, Reply, chat_body, image_name, token_cap
from ._results import Result

BYTES_PER_TOKEN = 4  # on average
TEMPLATE_TOKENS = 256  # room for what a chat template adds to the messages
TOOL_PROMPT_TOKENS = 1024  # and for what a provider tells the model about calling tools
ASSUMED_CAP = 16_384  # for estimates, where a model omits the token cap


class InSession(NamedTuple):
    """A request's place in an application that remembers its conversations."""

    conversation: str  # sets it apart from others that begin alike, since each needs a session of its own
    conversation_id: str | None  # None in the first turn, whose reply gives it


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
    cache_points: tuple[CachePoint, ...] = ()
    # Messages with tool calls as they came, with their reasoning, by index. They are not part of the key.
    originals: dict[int, Json] = field(default_factory=dict)
    session: InSession | None = None

    def key(self, shared_key: str | None = None) -> str:
        """The key that the reply is stored under. Its encoding is part of the store's format.

        Requests with equal keys share one reply.
        """
        shared_key = shared_key or self.shared_key()
        return self.own_key(shared_key) if self.result.model.same_headers else shared_key

    def shared_key(self, params: Json | None = None, endpoint: str | None = None) -> str:
        """The key that every model of this endpoint and id shares. The arguments rebuild an earlier key."""
        model = self.result.model
        planned = {"messages": self.messages, "tools": self.tools, "params": params or self.result.params}
        if self.session:
            planned["session"] = list(self.session)
        return digest([endpoint or model.address.name, model.id, planned, self.sample, self.result.snapshot])

    def own_key(self, shared_key: str) -> str:
        """The key for a model that differs only in its headers, which may be secret, so its name is used."""
        return digest([shared_key, self.result.model.name])

    def prompt(self, images: Mapping[str, bytes] | None = None) -> Prompt:
        """The prompt to send. Without `images` (in base64, by name), it can be shown but not sent."""
        model, params = self.result.model, dict(self.result.params)
        if "seed" in params:  # else the samples would all be the same
            params["seed"] += self.sample
        messages = self.messages
        if self.originals:
            messages = [
                message | {"original": self.originals[index]} if index in self.originals else message
                for index, message in enumerate(messages)
            ]
        return Prompt(
            model,
            messages,
            self.tools,
            params,
            images or {},
            model.address.api,
            omitted=frozenset(model.traits.omit),
            cache_points=self.cache_points,
            conversation_id=self.session.conversation_id if self.session else None,
        )

    def shown(self) -> Json:
        """The request as a Chat Completions body, with each image's name in place of its bytes."""
        return chat_body(self.prompt())

    def token_cap(self) -> int:
        return token_cap(self.result.params) or ASSUMED_CAP

    def text_tokens(self) -> int:
        """An estimate of the tokens in the messages and tools, without images."""
        return self._text_bytes() // BYTES_PER_TOKEN

    def tokens_an_image(self, reply: Reply) -> int:
        """The tokens that each of this request's images cost, going by the reply's usage, or 0."""
        images = len(image_names(self.messages))
        return images and max(0, (reply.prompt_tokens or 0) - self.text_tokens()) // images

    def worst_cost(self, image_tokens: int) -> float:
        """The most that a reply can cost if its images take `image_tokens` and each byte is a token."""
        model, added = self.result.model, TEMPLATE_TOKENS + (TOOL_PROMPT_TOKENS if self.tools else 0)
        beside = orjson.dumps([list(self.originals.values()), self.result.params.get("response_format")])
        tokens = self._text_bytes() + len(beside) + image_tokens + added
        written = tokens if model.bills_cache_writes else 0
        return model.cost(tokens, self.token_cap(), newly_cached=written) or 0.0

    def _text_bytes(self) -> int:
        return len(orjson.dumps([self.messages, self.tools]))


def image_names(messages: list[Json]) -> list[str]:
    contents = (message["content"] for message in messages if isinstance(message.get("content"), list))
    return [name for content in contents for part in content if (name := image_name(part))]
