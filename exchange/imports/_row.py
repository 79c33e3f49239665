"""One row of a file of answers."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from ...core import Cell, InputError, Json, parse_form, tidy
from ...endpoints import Reply

Place = tuple[Cell, str, int, int]  # cell, example id, turn, sample

_UNANSWERED = ("failed", "unsupported", "unasked")
_PARAMETERS = ("temperature", "top_p", "max_tokens", "max_completion_tokens", "seed")
_AT_THE_CAP = ("length", "max_tokens", "max_output_tokens", "max_new_tokens")
_MADE_UP_ANSWER = "(the model's answer)"  # in the requests that older versions showed


class Needed(BaseModel):
    """The columns that every row has. Their JSON is part of each imported reply's key."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    model: str = Field(min_length=1)
    suite: str
    task: str
    setting: str
    variant: str
    example_id: str
    response: str | None
    turn: int = 1
    sample: int = Field(default=0, ge=0, lt=1000)


COLUMNS = tuple(Needed.model_fields)


@dataclass(frozen=True, slots=True)
class Row:
    line: str  # its place in the file
    needed: Needed
    reply: Reply | None  # None where there is no answer
    params: Json  # its request's parameters, as far as the row gives them
    steps: list[Json]  # the tool calls and results that came before the reply

    @property
    def place(self) -> Place:
        row = self.needed
        return Cell(row.task, row.setting, row.variant), row.example_id, row.turn, row.sample


def read_row(line: str, record: Json, defaults: Json) -> Row:
    """Read one answer from a row of a file.

    Other columns are ignored, so that another tool's export needs no trimming.
    """
    given = defaults | _plain(record)
    for name in ("model", "suite"):
        if name not in given:
            raise InputError(
                f"{line}: the row names no {name}. Add the column, or give --{name}. {_found(record)}"
            )
    if missing := [name for name in COLUMNS if name not in given and Needed.model_fields[name].is_required()]:
        raise InputError(f"{line}, {missing[0]}: Field required. {_found(record)}")
    needed = parse_form(Needed, given, line)
    if any(message.get("content") == _MADE_UP_ANSWER for message in _objects(given.get("messages"), line)):
        raise InputError(
            f"{line}: its request holds the words {_MADE_UP_ANSWER!r} in place of an earlier answer, so the "
            "model never saw this chat. `heedbench export requests` writes chats turn by turn."
        )
    params = next(iter(_objects(given.get("sent_params") or given.get("request_params"), line)), {})
    params |= {name: number for name in _PARAMETERS if (number := _number(given.get(name))) is not None}
    return Row(line, needed, _reply(needed, given, params, line), params, _objects(given.get("steps"), line))


def _reply(needed: Needed, given: Json, params: Json, line: str) -> Reply | None:
    calls = _objects(given.get("tool_calls"), line)
    # CSV has no null, so there only the status tells an empty answer from none.
    if not (needed.response or calls) and (needed.response is None or given.get("status") in _UNANSWERED):
        return None
    texts = (given.get("untrimmed"), given["response"], needed.response or "")
    text = next(text for text in texts if isinstance(text, str) and text.strip() == (needed.response or ""))
    ended = (_text(given.get("finish_reason")) or _text(given.get("stop_reason")) or "").lower()
    return Reply(
        status="refused" if given.get("status") == "refused" else "ok",
        response=text,
        reasoning=_text(given.get("reasoning")),
        tool_calls=json.dumps(calls) if calls else None,
        finish_reason="length" if ended in _AT_THE_CAP else ended or None,
        sent_params=json.dumps(params, sort_keys=True, default=str) if params else None,
    )


def _plain(record: Json) -> Json:
    """The row with tidy names and values.

    `Example ID` is `example_id`, NaN is null, and a blank turn or sample is no value.
    """
    plain = {}
    for key, value in record.items():
        name = re.sub(r"[ -]", "_", key.strip().lower())
        if isinstance(value, float) and math.isnan(value):
            value = None
        elif isinstance(value, float) and name == "example_id" and value.is_integer():
            value = int(value)  # pandas makes floats of a column with a gap
        if value not in (None, "") or name not in ("turn", "sample"):
            plain[name] = value
    return plain


def _found(record: Json) -> str:
    names = ", ".join(repr(name[:40]) for name in list(record)[:12])
    return f"Its columns are {names}."


def _objects(value: Any, line: str) -> list[Json]:
    """The objects in a value, or in its JSON text. Another tool may use the column for something else."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = tidy(json.loads(value), line)
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _number(value: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(number := float(value.replace(",", ".") if isinstance(value, str) else value)):
            return int(number) if number.is_integer() else number
    return None


def _text(value: Any) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None
