"""Joining pairs into conversations, in whatever order and files they come.

A request repeats its conversation so far, so it continues the pair whose messages are that history. Each
pair is continued at most once. That keeps two conversations apart although they open alike, and where a
reply was generated again, the second branch does not answer for the replies that it shares with the first.
The pairs wait in a temporary SQLite file, with each message once, so that memory does not grow with them.
"""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from typing import NamedTuple

import orjson
from rapidfuzz import fuzz

from ...core import Json
from ._entries import Conversation, Pair, Unreadable
from ._messages import with_ending

_MOST_CANDIDATES = 100  # of the pairs that end in the same reply, where none has just that history
_LEAST_ALIKE = 60  # of 100, for a reply and its edited copy
_MASKED = re.compile(r"\[\w+\]|<\w+>|\*{3,}")
_TABLES = """
    CREATE TABLE messages (hash TEXT PRIMARY KEY, message BLOB);
    CREATE TABLE pairs (
        number INTEGER PRIMARY KEY,
        id TEXT,
        whole TEXT,  -- a hash of its request and response
        request TEXT,  -- one of its request
        reply TEXT,  -- and one of its last message
        details BLOB,
        trace TEXT,
        is_summary INTEGER,
        parent INTEGER,
        child INTEGER,
        repeated INTEGER,  -- how many of its messages the pairs before it give
        is_branch INTEGER,  -- its history is that of a pair which another has continued
        UNIQUE (id, whole)
    );
    CREATE INDEX by_whole ON pairs (whole, child);
    CREATE INDEX by_request ON pairs (request, child);
    CREATE INDEX by_reply ON pairs (reply, child);
"""


class _Details(NamedTuple):
    place: str
    messages: list[str]  # the hashes under which they are stored
    said: list[str]  # what each of them says, as a hash after its role's first letter
    history: int  # how many of the messages stand up to and with the request's last reply
    finish_reason: str | None
    fields: dict[str, str]
    continues: str
    lack: str


class Joiner:
    def __init__(self) -> None:
        self._db = sqlite3.connect("")  # a file, which is deleted when it is closed
        self._db.executescript(_TABLES)

    def close(self) -> None:
        self._db.close()

    def add(self, pair: Pair) -> None:
        messages = [*pair.request, *pair.response[:-1], with_ending(pair.response[-1], pair.finish_reason)]
        rows = [(_hash(text), text) for text in map(orjson.dumps, messages)]
        self._db.executemany("INSERT OR IGNORE INTO messages VALUES (?, ?)", rows)
        said = list(map(_said, messages))
        history = max((n for n, m in enumerate(pair.request, 1) if m["role"] == "assistant"), default=0)
        more = pair.finish_reason, pair.fields, pair.continues, pair.lack
        details = _Details(pair.place, [name for name, _ in rows], said, history, *more)
        hashes = _whole(said), _whole(said[: len(pair.request)]), said[-1]
        self._db.execute(
            "INSERT OR IGNORE INTO pairs (id, whole, request, reply, details, trace, is_summary) "
            "VALUES (?, ?, ?, ?, ?, ?, ?)",
            (pair.id or None, *hashes, orjson.dumps(list(details)), pair.trace or None, pair.is_summary),
        )

    def conversations(self) -> Iterator[Conversation | Unreadable]:
        self._db.execute(
            "DELETE FROM pairs WHERE is_summary AND trace IN (SELECT trace FROM pairs WHERE NOT is_summary)"
        )
        for link in (self._link_exactly, self._link_loosely, self._link_by_its_start):
            for number in self._without_a_parent():
                link(number, self._details(number))
        yield from map(self._conversation, self._without_a_parent())

    def _without_a_parent(self) -> Iterator[int]:
        number = 0
        while number := self._first("number", "number > ? AND parent IS NULL ORDER BY number", number):
            yield number

    def _link_exactly(self, number: int, pair: _Details) -> None:
        if pair.continues:
            condition, value = "id = ?", pair.continues
        elif pair.history:
            condition, value = "whole = ?", _whole(pair.said[: pair.history])
        else:
            return
        if parent := self._first("number", f"{condition} AND child IS NULL", value):
            self._link(parent, number, pair.history)
        elif self._first("number", condition, value):
            self._db.execute("UPDATE pairs SET is_branch = 1 WHERE number = ?", [number])

    def _link_loosely(self, number: int, pair: _Details) -> None:
        """Link a pair whose history was changed, such as by dropping its oldest turns or its tool calls."""
        if not pair.history or self._first("is_branch", "number = ?", number):
            return
        history = pair.said[: pair.history]
        replies = [said for said in history if said.startswith("a")]
        shared: dict[int, int] = {}
        for side in ("< ? ORDER BY number DESC", "> ? ORDER BY number"):
            query = f"SELECT number FROM pairs WHERE reply = ? AND child IS NULL AND number {side} LIMIT ?"
            for (other,) in self._db.execute(query, (history[-1], number, _MOST_CANDIDATES)).fetchall():
                before = self._details(other)
                if set(replies) <= set(before.said) and self._has_its_last_question(before, pair):
                    shared[other] = len(set(history) & set(before.said))
        for other in sorted(shared, key=lambda other: -shared[other]):
            if self._link(other, number, pair.history):
                return

    def _link_by_its_start(self, number: int, pair: _Details) -> None:
        """Link a pair by its history's start, for when a reply was edited or later pairs were not logged."""
        if pair.lack or self._first("is_branch", "number = ?", number):
            return
        for end in (n for n in range(pair.history, 0, -1) if pair.said[n - 1].startswith("a")):
            column, length = ("request", end - 1) if end == pair.history else ("whole", end)
            parent = self._first("number", f"{column} = ? AND child IS NULL", _whole(pair.said[:length]))
            if parent and column == "request" and not self._is_edited(self._details(parent), pair):
                continue
            if parent and self._link(parent, number, end):
                return

    def _has_its_last_question(self, parent: _Details, pair: _Details) -> bool:
        """Whether the last question in a pair's history is the parent's. A stock reply proves nothing."""
        own = [n for n in range(pair.history) if pair.said[n].startswith("u")]
        if not own or pair.said[own[-1]] in parent.said:
            return True
        asked = [
            name for name, said in zip(parent.messages, parent.said, strict=True) if said.startswith("u")
        ]
        question, *others = self._messages([pair.messages[own[-1]], *asked])
        # An application may add documents or a time to a question, or mask a part of it.
        text = question["content"].strip()
        parts = _MASKED.split(text)
        return any(m["content"].strip() in text or all(p in m["content"] for p in parts) for m in others)

    def _is_edited(self, parent: _Details, pair: _Details) -> bool:
        """Whether the last reply in a pair's history is the parent's, edited. Any other is checked."""
        old, new = self._messages([parent.messages[-1], pair.messages[pair.history - 1]])
        calls = [{call["function"]["name"] for call in m.get("tool_calls", ())} for m in (old, new)]
        before, after = old["content"] or "", new["content"] or ""
        # The application may have taken it out of a reply in JSON, where it is escaped.
        spellings = after, *(json.dumps(after, ensure_ascii=flag)[1:-1] for flag in (True, False))
        is_alike = (
            any(spelling in before for spelling in spellings)
            or (before != "" and before in after)
            or fuzz.ratio(before, after) >= _LEAST_ALIKE
        )
        return is_alike and calls[1] <= calls[0]

    def _link(self, parent: int, child: int, repeated: int) -> bool:
        """Make one pair continue another, or return False if that would close a circle and lose its pairs."""
        if parent in self._chain(child):
            return False
        self._db.execute("UPDATE pairs SET child = ? WHERE number = ?", (child, parent))
        self._db.execute(
            "UPDATE pairs SET parent = ?, repeated = ? WHERE number = ?", (parent, repeated, child)
        )
        return True

    def _chain(self, number: int) -> Iterator[int]:
        while number:
            yield number
            number = self._first("child", "number = ?", number)

    def _conversation(self, number: int) -> Conversation | Unreadable:
        pairs = {other: self._details(other) for other in self._chain(number)}
        first, last = pairs[number], next(reversed(pairs.values()))
        if first.lack:
            return Unreadable(first.place, first.lack, last.fields)
        names = []
        for other, pair in pairs.items():
            repeated = self._first("repeated", "number = ?", other)
            names += [name for n, name in enumerate(pair.messages) if n >= repeated or not pair.said[n]]
        messages = self._messages(names)
        start = first.history if self._first("is_branch", "number = ?", number) else 0
        tested = next(n for n in range(start, len(messages)) if messages[n]["role"] == "assistant")
        return Conversation(last.place, messages, tested, last.finish_reason, first.fields | last.fields)

    def _messages(self, names: list[str]) -> list[Json]:
        """Load the messages with these hashes. A system message that requests repeat is kept only once."""
        messages, systems = [], set()
        for name in names:
            if name not in systems:
                (text,) = self._db.execute("SELECT message FROM messages WHERE hash = ?", [name]).fetchone()
                messages.append(orjson.loads(text))
                systems |= {name} if messages[-1]["role"] == "system" else set()
        return messages

    def _details(self, number: int) -> _Details:
        (details,) = self._db.execute("SELECT details FROM pairs WHERE number = ?", [number]).fetchone()
        return _Details(*orjson.loads(details))

    def _first(self, column: str, condition: str, value: object) -> int:
        """The column's value in the first pair that meets the condition, or 0."""
        row = self._db.execute(f"SELECT {column} FROM pairs WHERE {condition} LIMIT 1", [value]).fetchone()
        return (row and row[0]) or 0


def _said(message: Json) -> str:
    """A message's role letter and hash, which ignore the ids and outer whitespace that a client may change.

    It is empty for a system message, which may hold the time of each request.
    """
    if message["role"] == "system":
        return ""
    calls = [call["function"] for call in message.get("tool_calls", ())]
    calls = [(call["name"], _in_one_form(call["arguments"])) for call in calls]
    return message["role"][0] + _hash(orjson.dumps([(message["content"] or "").strip(), calls]))


def _in_one_form(arguments: str) -> str:
    with suppress(orjson.JSONDecodeError, orjson.JSONEncodeError):
        return orjson.dumps(orjson.loads(arguments), option=orjson.OPT_SORT_KEYS).decode()
    return arguments


def _whole(said: list[str]) -> str:
    return _hash("".join(said).encode())


def _hash(content: bytes) -> str:
    return blake2b(content, digest_size=12).hexdigest()
