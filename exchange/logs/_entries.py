"""What a log's records turn out to be. Each has its place, such as `day.jsonl:12` or `logs.json#3`."""

from dataclasses import dataclass, field

from ...core import Json


class CannotRead(Exception):
    """A record cannot be read. The message says why, as the end of a sentence about that record."""


@dataclass(slots=True)
class Unreadable:
    place: str
    cause: str
    fields: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class NoReply:
    """A record that is sound, but in which the model said nothing, such as a request that failed."""

    place: str


@dataclass(slots=True)
class Conversation:
    place: str
    messages: list[Json]  # in OpenAI's form, up to the model's last reply
    first_tested: int  # the index of the first reply to check. Any before it belong to another conversation
    finish_reason: str | None = None  # of the last reply
    fields: dict[str, str] = field(default_factory=dict)  # the values of the fields that --by names


@dataclass(slots=True)
class Pair:
    """One request with its response, which is a piece of a conversation."""

    place: str
    request: list[Json]
    response: list[Json]
    finish_reason: str | None = None
    fields: dict[str, str] = field(default_factory=dict)
    id: str = ""  # equal pairs with the same id were logged twice
    continues: str = ""  # the id of the response that stands in for the history
    lack: str = ""  # why it cannot be read without the pair before it
    trace: str = ""  # of a span
    is_summary: bool = False  # an agent's span, which repeats its trace's last reply if that has spans too
    other_choices: list[tuple[list[Json], str | None]] = field(default_factory=list)  # with finish reasons


Entry = Conversation | Pair | NoReply | Unreadable
