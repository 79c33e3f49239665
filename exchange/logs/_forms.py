"""Telling a record's form: a whole conversation, a gateway's pair, spans, or a list of more records."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...core import Json
from ...endpoints import usual_finish_reason
from ._beside import key_with_calls, response_beside
from ._entries import CannotRead, Conversation, Entry, NoReply, Pair, Unreadable
from ._fields import fields_of, unpacked, value_at
from ._messages import is_messages, messages_of, system_messages
from ._pairs import has_failed, pair_of
from ._spans import entries_in_spans
from ._tools import tools_listed_in

_PAIRS = (("request", "response"), ("input", "output"), ("request_body", "response_body"))
_WRAPPERS = ("data", "logs", "records", "results", "items", "rows", "conversations")


def entries_in(
    place: str, record: Any, messages_at: str | None, by: Sequence[str], tools: set[str]
) -> Iterator[Entry]:
    """Yield the entries that a record holds, and add the names of the tools that it lists to `tools`."""
    fields = {}
    try:
        if isinstance(record, CannotRead):
            raise record
        if isinstance(record, dict) and "resourceSpans" in record:
            yield from entries_in_spans(place, record, by)
        elif inner := _records_within(record, messages_at):
            for number, item in enumerate(inner, start=1):
                yield from entries_in(f"{place}.{number}", item, messages_at, by, tools)
        else:
            record = {messages_at or "messages": record} if is_messages(record) else record
            if not isinstance(record, dict):
                raise CannotRead("it is not a JSON object")
            fields = fields_of(record, by)
            tools.update(tools_listed_in(record))
            entry = _entry(place, record, messages_at)
            if not isinstance(entry, NoReply):
                entry.fields = fields
            yield entry
    except CannotRead as fault:
        yield Unreadable(place, str(fault), fields)


def conversation_of(place: str, messages: list[Json], finish_reason: Any = None) -> Conversation | NoReply:
    replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
    if not replies:
        return NoReply(place)
    return Conversation(place, messages[: replies[-1] + 1], replies[0], usual_finish_reason(finish_reason))


def _records_within(record: Any, messages_at: str | None) -> list[Any]:
    """The records inside a list, or inside an export such as `{"data": [...]}`. Otherwise empty."""
    if isinstance(record, dict):
        lists = [record[key] for key in _WRAPPERS if isinstance(record.get(key), list)]
        if (
            len(lists) != 1
            or record.keys() & {messages_at, "messages", "request", "input"}
            or _chats_in(record)
        ):
            return []
        record = lists[0]
    is_list = isinstance(record, list) and not is_messages(record)
    return record if is_list and any(isinstance(item, dict) or is_messages(item) for item in record) else []


def _entry(place: str, record: Json, messages_at: str | None) -> Conversation | Pair | NoReply:
    key = messages_at or "messages"
    entries = unpacked(value_at(record, key))
    if not is_messages(entries):
        if messages_at:
            raise CannotRead(f"it has no list of messages at `{messages_at}`")
        for request, response in _PAIRS:
            if request in record and (response in record or _has_chats_only_in(request, record)):
                return _with_all_calls(pair_of(place, record, record[request], record.get(response)), record)
        key, entries = _only_chat(record)
    entry = _entry_at(place, record, key, entries)
    return entry if messages_at else _with_all_calls(entry, record)


def _entry_at(place: str, record: Json, key: str, entries: list[Any]) -> Conversation | Pair | NoReply:
    """A whole conversation, or a pair if the messages at `key` have their response beside them."""
    holder = unpacked(value_at(record, key.rpartition(".")[0])) if key not in record else record
    system = value_at(holder, "system") or value_at(holder, "system_prompt")
    messages = messages_of(entries)
    response = response_beside(record, key, messages)
    is_waiting = not messages or messages[-1]["role"] != "assistant"
    if response or (is_waiting and "response" in record and has_failed(record, response)):
        pair = pair_of(place, record, {"system": system, "messages": entries}, response)
        if is_waiting or not (isinstance(pair, Pair) and _says_the_same(pair.response[-1], messages[-1])):
            return pair
    if messages and messages[0]["role"] != "system":
        messages = system_messages(system) + messages
    last = next((entry for entry in reversed(entries) if entry.get("role") == "assistant"), {})
    return conversation_of(place, messages, last.get("finish_reason") or last.get("stop_reason"))


def _says_the_same(one: Json, other: Json) -> bool:
    return all(one.get(key) == other.get(key) for key in ("content", "tool_calls"))


def _with_all_calls(entry: Conversation | Pair | NoReply, record: Json) -> Conversation | Pair | NoReply:
    """Raise if the entry has no call but its record does, since a ban on that call would seem to be kept."""
    if isinstance(entry, NoReply):
        return entry
    if isinstance(entry, Pair):
        messages = [
            *entry.request,
            *entry.response,
            *(m for choice, _ in entry.other_choices for m in choice),
        ]
    else:
        messages = entry.messages
    if not any("tool_calls" in message for message in messages) and (key := key_with_calls(record)):
        raise CannotRead(
            f"`{key[:40]}` holds tool calls that its messages lack. --messages-at can name a list with them"
        )
    return entry


def _chats_in(record: Json) -> dict[str, list[Any]]:
    """Each list of messages in the record, or one level down, by its path."""
    values = {key: unpacked(value) for key, value in record.items()}
    for key, inner in list(values.items()):
        values |= {f"{key}.{name}": item for name, item in inner.items()} if isinstance(inner, dict) else {}
    return {key: value for key, value in values.items() if is_messages(value)}


def _has_chats_only_in(key: str, record: Json) -> bool:
    return all(path.partition(".")[0] == key for path in _chats_in(record))


def _only_chat(record: Json) -> tuple[str, list[Any]]:
    chats = _chats_in(record)
    if len(chats) > 1:
        raise CannotRead(f"both `{'` and `'.join(list(chats)[:2])}` hold messages. Choose with --messages-at")
    if not chats:
        keys = ", ".join(record)[:200] or "none"
        raise CannotRead(
            f"it holds no list of messages, no request with a response, and no spans (keys: {keys})"
        )
    return chats.popitem()
