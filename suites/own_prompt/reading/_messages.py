"""The ordinary messages: those in the file, and those in its `messages_file`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field

from ....core import Form, InputError, Json, Player, digest, parse_form
from ..._messages import message
from ._history import history
from ._message_files import read_message_rows
from ._message_rows import conversation_of
from ._rules import Rule, message_rules
from ._values import Source, Text, at, text

GOAL_TURNS = 8
MOST_GOAL_TURNS = 100


@dataclass(frozen=True)
class Message:
    place: str
    conversation: list[Json]  # it ends with the user's message, or with tool turns after that
    given_id: str = ""
    vars: dict[str, str] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    player: Player | None = None  # where it has a goal, and so no conversation yet

    @property
    def id(self) -> str:
        return (
            self.given_id or digest([self.player.aim if self.player else self.conversation, self.vars])[:10]
        )

    @property
    def question_at(self) -> int:
        return max(index for index, turn in enumerate(self.conversation) if turn["role"] == "user")

    @property
    def question(self) -> str:
        return self.player.aim if self.player else self.conversation[self.question_at]["content"]


class _Detailed(Form):
    user: Any = None
    goal: Text | None = None
    turns: Annotated[int, Field(ge=1, le=MOST_GOAL_TURNS)] | None = None
    id: Text = ""
    vars: dict[str, Text] = {}
    rules: Any = None


def listed_message(entry: Any, place: str, source: Source) -> Message:
    # A mapping with none of these keys is text that had a colon.
    if not (isinstance(entry, dict) and entry.keys() & _Detailed.model_fields):
        entry = {"user": entry}
    form = parse_form(_Detailed, entry, f"{source.path}, {place}")
    if ("user" in entry) == bool(form.goal):
        raise InputError(f"{source.path}, {place}: give either `user`, with what is said, or `goal`.")
    if form.turns and not form.goal:
        raise InputError(f"{source.path}, {place}: `turns` is for a message with a `goal`.")
    turns, player = [], None
    if form.goal:
        player = Player("user", form.goal, form.turns or GOAL_TURNS)
    else:
        with at(f"{source.path}, {place}"):
            turns = history(form.user) if isinstance(form.user, list) else [message("user", text(form.user))]
    values = {name.lower(): value for name, value in form.vars.items()}
    rules = message_rules(form.rules, f"{place}.rules", source)
    return Message(f"{source.path}, {place}", turns, form.id, values, rules, player)


def messages_in(name: str, marks: Sequence[str], source: Source) -> list[Message]:
    """Read the messages of a `messages_file`. Only the columns named in `marks` become a message's `vars`."""
    path = source.beside(name)
    found, doubts = [], defaultdict[str, list[str]](list)
    for place, row in read_message_rows(path, marks, source.warnings):
        with at(place):
            turns, row_doubts = conversation_of(row, marks)
        for doubt in row_doubts:
            doubts[doubt].append(place)
        if turns:
            found.append(Message(place, turns, _id(row), _values(row, marks)))
    if not found:
        raise InputError(f"{path}: the file holds no messages from a user.")
    for doubt, (first, *others) in doubts.items():
        more = f" So it is with {len(others):,} more." if others else ""
        source.warnings.append(f"{first}: {doubt}{more}")
    return found


def marks_filled_by(listed: list[Any], file: str | None, marks: Sequence[str], source: Source) -> list[str]:
    """Return the marks to which some message gives a value, in the suite's file or in its `messages_file`."""
    given = [entry.get("vars") for entry in listed if isinstance(entry, dict)]
    names = {str(name).lower() for values in given if isinstance(values, dict) for name in values}
    if marks and file and source.beside(file).exists():
        rows = read_message_rows(source.beside(file), marks, [])
        names.update(name for _, row in rows for name in _values(row, marks))
    return [mark for mark in marks if mark in names]


def _id(row: Json) -> str:
    return str(row.get("id", row.get("question_id", ""))).strip()


def _values(row: Json, marks: Sequence[str]) -> dict[str, str]:
    nested = row["vars"] if isinstance(row.get("vars"), dict) else {}
    given = {key.lower(): str(value).strip() for key, value in (row | nested).items() if value is not None}
    return {mark: given[mark] for mark in marks if given.get(mark)}
