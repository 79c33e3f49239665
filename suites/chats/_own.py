"""A user's own chats as a suite. A chat that cannot be used is skipped, and the suite's warnings say so."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...core import IMAGE_SCHEME, InputError, Suite, read_records
from ..files import Images
from ._forms import read_chat
from ._notes import Notes, with_advice
from ._questions import instructed, questions_of
from ._suite import Question, chat_suite

MAX_TURNS = 20


def load_own_chats(path: Path, max_turns: int | None = None) -> Suite:
    reader = _Reader(path, max_turns)
    try:
        rows = list(read_records(path, noun="chat", keep_going=True))
    except InputError as fault:
        raise InputError(with_advice(str(fault))) from None
    for number, (place, row) in enumerate(rows, start=1):
        reader.add(number, place, row)
    if not reader.chats:
        raise InputError(reader.notes.refusal())
    suite = chat_suite(path.stem, reader.chats, reader.images_in_use())
    return replace(suite, warnings=tuple(reader.notes.warnings(len(rows), reader.most_turns)))


class _Reader:
    def __init__(self, path: Path, max_turns: int | None) -> None:
        self.path = path
        self.most_turns = max(MAX_TURNS, max_turns or 0)
        self.user_cuts_shorter = max_turns is not None and max_turns < MAX_TURNS
        self.chats: dict[str, list[Question]] = {}
        self.repeats: Counter[str] = Counter()
        self.images = Images()
        self.notes = Notes(path)

    def add(self, number: int, place: str, row: Any) -> None:
        if isinstance(row, InputError):
            self.notes.skipped(place, str(row).removeprefix(place).lstrip(":, "))
            return
        try:
            self._add(number, place, row)
        except InputError as fault:
            self.notes.skipped(place, str(fault))

    def _add(self, number: int, place: str, row: Any) -> None:
        if self.path.suffix.lower() == ".parquet":
            row = {key: value for key, value in row.items() if value is not None}
        chat = read_chat(row)
        given_id = _as_id(chat.id)
        chat_id = given_id or str(number)
        is_repeat = chat_id in self.chats
        asked = sum(entry["role"] == "user" for entry in chat.messages)
        questions = questions_of(chat.messages, self.images, self.path.absolute().parent, self.most_turns)
        questions = instructed(questions, chat.instructions, asked, "" if is_repeat else given_id)
        if is_repeat:
            chat_id = self._with_free_suffix(chat_id)
            self.notes.renamed(place, chat_id)
        self.chats[chat_id] = questions
        if asked > len(questions) and not self.user_cuts_shorter:
            self.notes.cut(place, asked)
        self.notes.unused(place, chat.unused_keys)

    def _with_free_suffix(self, chat_id: str) -> str:
        while True:
            self.repeats[chat_id] += 1
            if (suffixed := f"{chat_id}#{self.repeats[chat_id] + 1}") not in self.chats:
                return suffixed

    def images_in_use(self) -> dict[str, Path | bytes]:
        """The images of the chats that were kept. A skipped chat's could make the suite need vision."""
        parts = (part for questions in self.chats.values() for asked in questions for part in asked.lead)
        names = (part["image_url"]["url"].removeprefix(IMAGE_SCHEME) for part in parts if "image_url" in part)
        return {name: self.images.by_name[name] for name in names}


def _as_id(given: Any) -> str:
    if isinstance(given, float) and given.is_integer():  # as pandas writes a column with gaps
        given = int(given)
    if not isinstance(given, str | int | None):
        raise InputError("the id should be text or a whole number.")
    return "" if given is None else str(given).strip()
