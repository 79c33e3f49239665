"""From one row of a `messages_file` to the conversation that the model is to answer."""

from collections.abc import Sequence
from typing import Any

from ....core import Json
from ..._messages import message
from ...chats import QUESTION_KEYS, Chat, holds_chat, read_chat
from ._history import history, is_blank
from ._values import at, text

_SINGULAR = ("user", "question", "message", "text", "query", "input", "prompt")
_USUAL_COLUMNS = (*_SINGULAR, *(f"{name}s" for name in _SINGULAR))
_OTHER_COLUMNS = ("content", "body", "utterance")  # used only where no usual one holds the question
COLUMNS = (*_USUAL_COLUMNS, *_OTHER_COLUMNS)


class CsvRow(dict[str, Any]):
    """A row of CSV, which can hold a question but no chat."""


def conversation_of(row: Json, marks: Sequence[str]) -> tuple[list[Json], list[str]]:
    """Return a row's messages, or none if no user spoke, and a warning for each thing that was left out."""
    if isinstance(row.get("rules"), dict | list) and "rules" not in marks:
        raise ValueError("a message that has its own `rules` belongs under `messages` in the suite's file.")
    if isinstance(row.get("user"), list):
        return history(row["user"]), []
    if _is_chat(row, marks):
        return _chat(row, marks)
    column = question_column(row, marks)
    if isinstance(row, CsvRow):
        with at(f"column {column}"):
            return [message("user", text(row[column]).strip())], []
    with at(f"key {column}"):
        return [message("user", text(row[column]))], []


def question_column(row: Json, marks: Sequence[str]) -> str:
    """Find the one column that holds what was said. A row that leaves any doubt is refused."""
    named = [name for name in COLUMNS if name in row]
    columns = [name for name in named if name not in marks] or named
    if columns[1:] and columns[0] == "user" and _says_who_asked(row["user"], columns[1]):
        del columns[0]
    columns = [name for name in columns if name in _USUAL_COLUMNS] or columns
    if len(columns) == 1:
        return columns[0]
    if columns:
        raise ValueError(f"both {columns[0]!r} and {columns[1]!r} could be the question. Rename one of them.")
    advice = "Rename the one that holds the question to `message`."
    if len(row) == 1 and not isinstance(row, CsvRow):
        advice += " If this is text that has a colon, put it in quotes."
    raise ValueError(
        f"no column or key is called {', '.join(_SINGULAR[:-1])} or {_SINGULAR[-1]}. "
        f"The row has: {', '.join(row)[:200]}. {advice}"
    )


def _says_who_asked(user: Any, other_column: str) -> bool:
    """Whether the column `user` names who asked, so that the other column holds the question.

    Never beside `prompt` or `input`: there `user` may be the question, and the other a system prompt.
    """
    return not _is_sentence(user) and not other_column.startswith(("prompt", "input"))


def _is_sentence(value: Any) -> bool:
    return isinstance(value, str) and (len(value.split()) > 3 or value.rstrip().endswith(("?", "!", "？")))


def _is_chat(row: Json, marks: Sequence[str]) -> bool:
    """Whether a row holds a chat: a list of messages, or a question and its input in Alpaca's form."""
    if isinstance(row, CsvRow):
        return False
    keys = row.keys() - marks
    is_alpaca = keys & set(QUESTION_KEYS) and not keys & {"user", "message", "text"}
    return holds_chat(row) or bool(is_alpaca)


def _chat(row: Json, marks: Sequence[str]) -> tuple[list[Json], list[str]]:
    row = {key: value for key, value in row.items() if key not in marks or holds_chat({key: value})}
    chat = read_chat(row)
    entries = [entry for entry in chat.messages if entry["role"] != "system"]
    doubts = [f"the key {key!r} is not sent." for key in chat.unused_keys if key not in QUESTION_KEYS]
    if len(entries) < len(chat.messages):
        doubts.append("the prompt takes the place of the chat's system message.")
    match _questions_beside(row, chat):
        case [key] if row.get("history"):
            entries.append(message("user", row[key]))
        case [key, *_] if not holds_chat(row):
            raise ValueError(f"both {key!r} and another key could be the question. Rename one of them.")
        case keys:
            doubts += [f"the key {key!r} is not sent." for key in keys]
    if len(entries) > 1 and all(entry["role"] == "user" for entry in entries):
        doubts.append("the chat holds no answers, so only its first question is used.")
        entries = entries[:1]
    if any(map(_is_empty, entries)):
        doubts.append("an empty message is left out of the chat.")
        entries = [entry for entry in entries if not _is_empty(entry)]
    questions = [index for index, entry in enumerate(entries) if entry["role"] == "user"]
    if not questions:
        return [], ["the chat has no message from the user, and is left out."]
    # After a tool's result it is the model's turn. An answer at the end is one for the model to give itself.
    return history(entries if entries[-1]["role"] == "tool" else entries[: questions[-1] + 1]), doubts


def _questions_beside(row: Json, chat: Chat) -> list[str]:
    """The keys that seem to hold a question, and whose text is not among the chat's messages."""
    said = [entry["content"] for entry in chat.messages]
    keys = ["user", "message", "text"] if _is_sentence(row.get("user")) else ["message", "text"]
    unsaid = [key for key in keys if isinstance(row.get(key), str) and row[key] not in said]
    return [*unsaid, *(key for key in chat.unused_keys if key in QUESTION_KEYS)]


def _is_empty(entry: Json) -> bool:
    return entry["role"] != "tool" and not entry.get("tool_calls") and is_blank(entry["content"])
