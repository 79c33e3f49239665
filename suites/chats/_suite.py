"""Chats as a suite, in the three settings that differ in where the instructions stand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...core import CHAT_FIGURES, Cell, CellTraits, Description, Example, Json, Suite, Turn
from .._building import Cells, hashed_suite
from .._messages import message, text_part
from ._instructions import draw_instructions, wording

MEANINGS = {
    "scattered": "Each instruction is given once, at some turn of the chat.",
    "repeated": "The instructions so far are also listed after each question.",
    "end-only": "They are given only in that list.",
}
SETTINGS = tuple(MEANINGS)
PARAMS = {"temperature": 1, "max_tokens": 2048}


@dataclass(frozen=True)
class Question:
    number: int
    text: str
    lead: list[Json] = field(default_factory=list)  # the message's parts up to its last image
    system: list[str] = field(default_factory=list)  # system messages that come just before it
    instruction: str | None = None  # the id of the instruction that is given with this question


Chats = Mapping[str, list[Question]]  # by id


def with_instructions(questions: list[Question], given: Sequence[str | None]) -> list[Question]:
    instructed = [replace(asked, instruction=new) for asked, new in zip(questions, given, strict=False)]
    return instructed + questions[len(given) :]


def with_seeded_instructions(questions: list[Question], seed: str) -> list[Question]:
    return with_instructions(questions, draw_instructions(seed, len(questions)))


def chat_suite(name: str, chats: Chats, images: Mapping[str, Path | bytes] | None = None) -> Suite:
    cells: Cells = {}
    for setting in SETTINGS:
        examples = [
            Example(chat_id, f"chat:{chat_id}", "pif", _turns(questions, setting))
            for chat_id, questions in chats.items()
        ]
        cells[Cell("chat", setting, "default")] = CellTraits(is_default=setting != "end-only"), examples
    return hashed_suite(name, dict(PARAMS), cells, Description(CHAT_FIGURES, meanings=MEANINGS), images)


def _turns(questions: list[Question], setting: str) -> list[Turn]:
    turns: list[Turn] = []
    in_force: list[Json] = []
    wordings: list[str] = []
    for question in questions:
        text = question.text
        if question.instruction:
            in_force = [*in_force, {"id": question.instruction, "given_at": question.number}]
            wordings.append(wording(question.instruction))
            if setting != "end-only":
                text = f"{wordings[-1]} {text}" if text else wordings[-1]
        content = [*question.lead, *([text_part(text)] if text else [])] if question.lead else text
        messages = [*(message("system", system) for system in question.system), message("user", content)]
        reminder = "" if setting == "scattered" else "\n".join(wordings)
        turns.append(Turn(messages, {"instructions": in_force}, question.number, reminder))
    return turns
