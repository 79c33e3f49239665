"""What every way of reaching a model has in common: it takes a prompt, and gives a completion."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from ..core import Json
from ._model import Model

ORIGINAL = "original"  # the key under which a message in a tool loop holds its reply's parsed `original`


class CachePoint(NamedTuple):
    """The end of a prefix that other requests share. The tools stand before the first message."""

    message: int  # the index of the prefix's last message
    characters: int | None = None  # how much of that message's text it takes in, if not all


@dataclass(frozen=True, slots=True)
class Prompt:
    """What a model is asked, in the form of Chat Completions, whichever API carries it."""

    model: Model
    messages: list[Json]
    tools: list[Json]
    params: Json
    images: Mapping[str, bytes] = field(default_factory=dict)  # in base64, by the names in the messages
    api: str = "chat"
    stream: bool = False
    omitted: frozenset[str] = frozenset()  # fields to leave out, which a provider would otherwise add
    cache_points: tuple[CachePoint, ...] = ()  # in order
    conversation_id: str | None = None  # of an application's session, once its first turn has opened one
    reply_schema: Json | None = None  # asked for as structured output, but only where the server takes that


@dataclass(slots=True)
class Completion:
    """A model's raw output, before its answer is separated from any reasoning in the text."""

    text: str = ""
    reasoning: str = ""  # if the server gave it in a field of its own
    refused: bool = False
    tool_calls: Any = None  # in the form of Chat Completions
    finish_reason: str | None = None  # likewise: stop, length, tool_calls or content_filter
    served_model: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None
    newly_cached_tokens: int | None = None
    unfinished: bool = False  # it broke off, for a reason that is neither the token cap nor the filter
    # JSON: the message as it came, if it has calls and more than plain text.
    # If it has no calls: the messages that came before it, such as a service's own calls or a commentary.
    original: str | None = None


class Provider(Protocol):
    async def generate(self, prompt: Prompt) -> Completion:
        """Send the prompt once, and return the completion. Whatever goes wrong is raised as a Fault."""
        ...

    async def close(self) -> None: ...
