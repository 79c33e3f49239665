"""Reading the two files behind MMMT-IF: the release's CSV, and MMDU's chats, which hold the images."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from pydantic import BaseModel, Field

from ...core import InputError, parse_form, read_csv, read_json
from ..chats import PREFIX, Question, released_wordings

CHAT_COUNT, TURN_COUNT = 71, 990
TURN_COLUMN = "turn count (which turn in this conversation)"
IMAGE_MARK = re.compile(r"(Image ?\d+:)? ?<ImageHere>")
SPACE = r"[ \u00a0\u2000-\u200a\u202f]"  # plain, no-break, or of another width
GAP = r"[\s\u200b\u2060\ufeff]"  # any whitespace, or a space of no width
HARD_WRAP = re.compile(f"{SPACE}\n")
ANY_INSTRUCTION = re.compile(f"{GAP}*{PREFIX.strip()}{GAP}")


class MmduImage(NamedTuple):
    turn: int
    label: str
    file_name: str


class _ReleaseRow(BaseModel):
    chat: int = Field(alias="conversation id")
    turn: int = Field(alias=TURN_COLUMN, ge=1)
    prompt: str = Field(min_length=1)


class _MmduMessage(BaseModel):
    role: str = Field(alias="from")
    value: str


class _MmduChat(BaseModel):
    id: int
    image: list[str]
    conversations: list[_MmduMessage]


def has_release_header(path: Path) -> bool:
    """Whether the file starts as the release does. The rest is not read, as other files may be large."""
    try:
        with path.open("rb") as file:
            return TURN_COLUMN.encode() in file.read(8192).lower()
    except OSError:
        return False


def read_release(path: Path) -> dict[str, list[Question]]:
    """Read each chat's questions, without images, from the CSV. Anything but the whole release is refused."""
    questions: dict[tuple[int, int], Question] = {}
    for place, values in read_csv(path):
        row = parse_form(_ReleaseRow, values, place)
        if (row.chat, row.turn) in questions:
            raise InputError(f"{place}: turn {row.turn} of chat {row.chat} is there twice.")
        instruction, text = _instruction_and_question(row.prompt)
        if ANY_INSTRUCTION.match(text):
            raise InputError(f"{place}: the prompt's instruction is none of MMMT-IF's thirteen.")
        questions[row.chat, row.turn] = Question(row.turn, text, instruction=instruction)

    chats: dict[str, list[Question]] = {}
    for chat, turn in sorted(questions):
        chats.setdefault(str(chat), []).append(questions[chat, turn])
    if (len(chats), len(questions)) != (CHAT_COUNT, TURN_COUNT):
        raise InputError(
            f"{path}: the file has {len(questions)} turns, in {len(chats)} of the chats. "
            f"The MMMT-IF release has {TURN_COUNT} turns in {CHAT_COUNT} chats."
        )
    return chats


def _instruction_and_question(prompt: str) -> tuple[str | None, str]:
    prompt = HARD_WRAP.sub(" ", prompt)
    for pattern, instruction in _wording_patterns().items():
        if given := pattern.match(prompt):
            return instruction, prompt[given.end() :]
    return None, prompt


@cache
def _wording_patterns() -> dict[re.Pattern[str], str]:
    """Map a pattern for each instruction's wording to its id.

    The patterns allow whatever spaces and apostrophes an editor or a web page left in the text.
    """
    patterns = {}
    for wording, instruction in released_wordings().items():
        words = (re.escape(word).replace("'", "['‘’]") for word in wording.split())
        patterns[re.compile(f"{GAP}*" + f"{GAP}+".join(words) + f"{SPACE}?")] = instruction
    return patterns


def read_mmdu(path: Path) -> dict[str, list[MmduImage]]:
    """Read each chat's images from MMDU's file, in the order in which the chat shows them."""
    data = read_json(path)
    entries: Iterable[object] = data.values() if isinstance(data, dict) else data
    if not isinstance(data, list | dict) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path}: the file should hold MMDU's list of chats.")
    images = {}
    for number, entry in enumerate(entries, start=1):
        chat = parse_form(_MmduChat, entry, f"{path}, chat {number}")
        asked = [message.value for message in chat.conversations if message.role in ("user", "human")]
        marks = [(turn, label) for turn, text in enumerate(asked, 1) for label in IMAGE_MARK.findall(text)]
        names = [PureWindowsPath(image).name for image in chat.image]  # which splits at either slash
        if len(marks) == len(names):  # any other chat is a fault only if the release uses it
            images[str(chat.id)] = [MmduImage(*mark, name) for mark, name in zip(marks, names, strict=True)]
    return images
