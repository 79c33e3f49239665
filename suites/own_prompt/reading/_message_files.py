"""A `messages_file` of any format as rows, each of which holds one question or one chat."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ....core import InputError, Json, read_csv, read_records, read_text
from ...chats import ROLES, holds_chat
from ...files import read_yaml
from ._message_rows import COLUMNS, CsvRow, question_column
from ._values import at

Rows = list[tuple[str, Json]]  # each with its place, and with its keys in lower case

_SHEETS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_OTHER_FORMATS = (".xml", ".html", ".htm", ".toml", ".rtf", ".docx", ".pdf", ".eml", ".gz", ".zip", ".zst")
_SPEAKER_COLUMNS = ("role", "from", "speaker", "sender", "author")
_CHAT_ID = re.compile(r"(conversation|chat|session|thread|ticket|dialog|dialogue)[ _-]?id")
_NAME = re.compile(r"[\w.@+-]{1,40}( [A-Z][\w.'-]*){0,2}")
_ANSWER_COLUMN = re.compile(r"assistant|bot|answer|output|response|reply|expected")
_NOT_QUESTIONS = {
    "JSON. End the file's name in .jsonl or .json": r'\A\s*(\[\s*)*(\{\s*"[^"\n]*"\s*:|\[\s*")',
    "a table. End the file's name in .csv": rf'\A(.*[,;\t])?"?({"|".join(COLUMNS)})"?([;\t].*|,\S.*)?$',
    "a list. End the file's name in .yaml, or remove the marks": r"\A(\w+:\n|#.*\n|---\n|\n)*+ *- .*\n+ *- ",
    "a transcript. Save it as CSV, with the columns role and content": r"^(assistant|agent|bot|ai):",
}


def read_message_rows(path: Path, marks: Sequence[str], warnings: list[str]) -> Rows:
    suffix = path.suffix.lower()
    if suffix in _SHEETS:
        raise InputError(f"{path}: save the sheet as CSV, in UTF-8.")
    if suffix in _OTHER_FORMATS:
        raise InputError(f"{path}: a {suffix} file cannot be read. Use CSV, JSON, YAML, Parquet or text.")
    if suffix in (".csv", ".tsv"):
        rows: Rows = [(place, CsvRow(row)) for place, row in read_csv(path, [*COLUMNS, "id", *marks])]
    elif suffix in (".jsonl", ".ndjson", ".json", ".parquet"):
        rows = [(place, _as_row(value, place)) for place, value in read_records(path, noun="chat")]
    elif suffix in (".yaml", ".yml"):
        rows = [(place, _as_row(value, place)) for place, value in _yaml_entries(path, warnings)]
    else:
        return _lines(path)
    if speaker := _speaker_column(rows, marks):
        return _gathered_chats(rows, speaker, marks, warnings)
    _refuse_names_as_questions(rows, marks)
    return rows


def _as_row(value: Any, place: str) -> Json:
    if isinstance(value, dict):
        return {key.strip().lower(): item for key, item in value.items() if item is not None}
    if not isinstance(value, str | list):
        raise InputError(f"{place}: this should be a question or a chat.")
    return {"user": value} if isinstance(value, str) else {"messages": value}


def _yaml_entries(path: Path, warnings: list[str]) -> list[tuple[str, Any]]:
    entries = read_yaml(path, warnings) or []
    if isinstance(entries, dict) and list(entries) in (["messages"], ["questions"]):
        [entries] = entries.values()
    if not isinstance(entries, list):
        raise InputError(f"{path}: the file should be a list, with `- ` before each message.")
    # A list in the list is a history, as it is under a suite's `messages`.
    entries = [{"user": entry} if isinstance(entry, list) else entry for entry in entries]
    return [(f"{path}, message {number}", entry) for number, entry in enumerate(entries, start=1)]


def _lines(path: Path) -> Rows:
    content = read_text(path)
    for other_format, pattern in _NOT_QUESTIONS.items():
        if re.search(pattern, content[:10_000], re.IGNORECASE | re.MULTILINE):
            raise InputError(f"{path}: each line would be asked as a question, but this is {other_format}.")
    lines = enumerate(map(str.strip, content.split("\n")), start=1)
    return [(f"{path}, line {number}", {"user": line}) for number, line in lines if line]


def _speaker_column(rows: Rows, marks: Sequence[str]) -> str | None:
    """The column that says who wrote each row, in a log that has others' messages beside the user's."""
    for column in (name for name in _SPEAKER_COLUMNS if name not in marks):
        speakers = {str(row.get(column)).strip().lower() for _, row in rows if not holds_chat(row)}
        if any(ROLES.get(speaker, "user") != "user" for speaker in speakers):
            return column
    return None


def _gathered_chats(rows: Rows, speaker: str, marks: Sequence[str], warnings: list[str]) -> Rows:
    """Joins the rows of each chat, in the file's order. A chat has the place and marks of its first row."""
    id_column = _chat_id_column(rows)
    if id_column is None:
        warnings.append(
            f"{rows[0][0]}: all rows are read as one chat. If they are several, add a column conversation_id."
        )
    chats: dict[str, Rows] = defaultdict(list)
    for place, row in rows:
        chat_id = str(row.get(id_column, "")).strip() if id_column else ""
        if id_column and not chat_id:
            raise InputError(f"{place}: {id_column} is empty, so the row belongs to no chat.")
        chats[chat_id].append((place, row))
    gathered = []
    for chat_id, own_rows in chats.items():
        place, first = own_rows[0]
        values = {key: value for key, value in first.items() if key in (*marks, "vars")}
        messages = [_logged_message(row, row_place, speaker, marks) for row_place, row in own_rows]
        gathered.append((place, values | {"id": chat_id, "messages": messages}))
    return gathered


def _chat_id_column(rows: Rows) -> str | None:
    if named := next(filter(_CHAT_ID.fullmatch, rows[0][1]), None):
        return named
    ids = [str(row["id"]) for _, row in rows if "id" in row]
    return "id" if len(set(ids)) < len(ids) else None  # ids that never repeat are those of the rows


def _logged_message(row: Json, place: str, speaker: str, marks: Sequence[str]) -> Json:
    with at(place):
        is_users = ROLES.get(str(row.get(speaker)).strip().lower()) == "user"
        has_text = is_users or row.keys() & {*COLUMNS, "value"}  # a call or a tool's result may have none
        content = row["value" if "value" in row else question_column(row, marks)] if has_text else None
    if isinstance(row, CsvRow) and content:
        content = content.strip()
    calls = {key: row[key] for key in ("tool_calls", "tool_call_id") if key in row}
    return {"role": row.get(speaker, ""), "content": content, **calls}


def _refuse_names_as_questions(rows: Rows, marks: Sequence[str]) -> None:
    """Refuse a row whose `user` is a name, which would be sent as the question for want of another column."""
    with_user = [(place, row) for place, row in rows if "user" in row and not holds_chat(row)]
    names = [(place, row) for place, row in with_user if _NAME.fullmatch(str(row["user"]))]
    alone = [(place, row) for place, row in names if row.keys() & COLUMNS == {"user"}]
    if alone and any((row.keys() & COLUMNS) - {"user", *marks} for _, row in names):
        raise InputError(f"{alone[0][0]}: the row has no question. In other rows, `user` says who asked.")
    if len(alone) < len(with_user):
        return
    for place, row in alone:
        for key, value in row.items():
            is_sentence = isinstance(value, str) and len(value.split()) > 2
            if is_sentence and key not in ("user", *marks) and not _ANSWER_COLUMN.search(key):
                raise InputError(
                    f"{place}: `user` seems to say who asked, and {key!r} what. "
                    "Rename the one that holds the question to `message`."
                )
