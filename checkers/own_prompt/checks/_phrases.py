"""Looking for a phrase as a reader would."""

import re
from functools import lru_cache
from typing import Literal

from ..._findings import either, quoted
from ...format_rules import Text
from ._kinds import kind
from ._outcomes import BLANK, Holds
from ._passage import Passage, readings

Place = Literal["anywhere", "word", "start", "end"]

# A letter or digit of a script that puts spaces between its words.
_IN_WORD = "[^\\W\u0e00-\u0eff\u3040-\u9fff]"
_NO_ACCENT = "(?![\u0300-\u036f\u3099\u309a\u11a8-\u11ff])"  # or the last letter would be another one
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
# In Turkish, I is the capital of the dotless i, which is another letter. This stands for I, which is either.
_EITHER_I = "ɪ"
_WITH_EITHER_I = str.maketrans(
    {"i": f"[i{_EITHER_I}]", "ı": f"[ı{_EITHER_I}]", _EITHER_I: f"[iı{_EITHER_I}]"}
)


@kind("form", settled_if=True)
def has_phrase(passage: Passage, contains: Text) -> Holds:
    said = count_phrase(passage, contains) > 0
    return said, _whether_said(passage, contains, said)


@kind("ban")
def lacks_phrase(passage: Passage, not_contains: Text) -> Holds:
    said = count_phrase(passage, not_contains) > 0
    return not said, _whether_said(passage, not_contains, said)


@kind("form", settled_if=True)
def opens_with(passage: Passage, starts_with: Text) -> Holds:
    phrase = quote(passage, starts_with)
    found = count_phrase(passage, starts_with, "start") > 0
    return either(found, f"starts with {phrase}", f"does not start with {phrase}" if passage.text else BLANK)


@kind("form")
def closes_with(passage: Passage, ends_with: Text) -> Holds:
    phrase = quote(passage, ends_with)
    found = count_phrase(passage, ends_with, "end") > 0
    return either(found, f"ends with {phrase}", f"does not end with {phrase}" if passage.text else BLANK)


def count_phrase(passage: Passage, phrase: str, place: Place = "anywhere") -> int:
    """Count the phrase in the passage. One with no letter or digit, such as `**`, is matched literally."""
    if not any(map(str.isalnum, phrase)):
        return max(len(_pattern(phrase, place).findall(text)) for text in passage.texts)
    if _surely_lacks(passage.text, phrase):
        return 0
    searches = [
        pair for forms in passage.readings for pair in zip(_patterns(phrase, place), forms, strict=True)
    ]
    for text in passage.texts:
        if "ı" in phrase or "ı" in text:
            patterns = _patterns(phrase.replace("I", _EITHER_I), place)
            searches += zip(patterns, readings(text.replace("I", _EITHER_I)), strict=True)
    return max(len(pattern.findall(text)) for pattern, text in searches)


def _surely_lacks(text: str, phrase: str) -> bool:
    """Whether the text cannot hold the phrase in any reading. This quick test spares most texts the rest.

    It trusts only plain ASCII, in which no reading changes a letter.
    """
    both = text + phrase
    if not both.isascii() or any(mark in both for mark in ("<", "](", "```", "\\")):
        return False
    letters, wanted = (part.encode().lower().translate(None, _NOT_LETTERS) for part in (text, phrase))
    return wanted not in letters


def quote(passage: Passage, phrase: str) -> str:
    return quoted(passage.conversation.safe(phrase))  # masked first, or the cut could leave most of a secret


def _whether_said(passage: Passage, phrase: str, said: bool) -> str:
    return f"{'says' if said else 'does not say'} {quote(passage, phrase)}" if passage.text else BLANK


@lru_cache(maxsize=4096)
def _patterns(phrase: str, place: Place) -> list[re.Pattern[str]]:
    """Compile a pattern for each of the phrase's `readings`.

    Spaces round a phrase, and the marks of `__init__`, set it off as a word.
    """
    written, marked, plain = readings(phrase)
    opens = phrase[0].isspace() or marked[:1] != plain[:1]
    closes = phrase[-1].isspace() or marked[-1:] != plain[-1:]
    return [_pattern(form or written, place, opens, closes) for form in (written, marked, plain)]


def _pattern(phrase: str, place: Place, opens: bool = False, closes: bool = False) -> re.Pattern[str]:
    before = r"\A" if place == "start" else ""
    after = r"\Z" if place == "end" else ""
    # Only a letter needs a boundary: `C++` and `$5` have none at one end.
    if (opens or place == "word") and re.match(_IN_WORD, phrase[0]):
        before += f"(?<!{_IN_WORD})"
    if (closes or place == "word") and re.match(_IN_WORD, phrase[-1]):
        after += f"(?!{_IN_WORD})"
    if phrase[-1].isalpha():
        after = _NO_ACCENT + after
    return re.compile(before + re.escape(phrase).translate(_WITH_EITHER_I) + after)
