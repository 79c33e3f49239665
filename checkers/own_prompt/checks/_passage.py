"""One text that the model said to the user, as the checks of text see it."""

import json
import re
from functools import cached_property

from ....core import Step, plain_text, well_formed
from ._conversation import Conversation

_JSON_ESCAPE = re.compile(r'(?:\\u[0-9a-fA-F]{4})++|\\["\\/nrt]')
_HOLDS_JSON = re.compile(r'\A"|[{\[]\s*+"|\\u[0-9a-fA-F]{4}')


class Passage:
    def __init__(self, conversation: Conversation, step: Step, text: str | None = None) -> None:
        """Take the step's whole text, or just `text` where only that part of it is to be checked."""
        self.conversation, self.step = conversation, step
        self.text = (step.text if text is None else text).strip()

    @cached_property
    def texts(self) -> list[str]:
        """The text as written and, if that differs, as a program that reads its JSON would show it."""
        return list(dict.fromkeys([self.text, without_json_escapes(self.text)]))

    @cached_property
    def readings(self) -> list[tuple[str, str, str]]:
        return list(map(readings, self.texts))


def readings(text: str) -> tuple[str, str, str]:
    """The text in three forms, all without case: as written, in usual typography, and without Markdown."""
    return text.strip().casefold(), plain_text(text, keep_markdown=True), plain_text(text)


def without_json_escapes(text: str) -> str:
    """Undo JSON's escapes in text that holds JSON. An escaped line end becomes a space, to keep one line."""
    if "\\" not in text or not _HOLDS_JSON.search(text):
        return text
    return _JSON_ESCAPE.sub(
        lambda found: " " if found[0][1] in "nrt" else well_formed(json.loads(f'"{found[0]}"')), text
    )
