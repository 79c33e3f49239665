"""Splitting an answer into the sentences that a reader would see, for the PIF checks."""

import re
import unicodedata
from collections.abc import Iterator

from ._scripts import DEVANAGARI, UNSPACED, in_other_script
from ._word_lists import ABBREVIATIONS, ABBREVIATIONS_BEFORE_A_NUMBER, OPENERS

_CODE_FENCE = re.compile(r"\s*+(?:`{3,}+[^`]*+|~{3,}+[^~]*+)")
_EMPHASIS = re.compile(r"[*_~`]+")
# Heading, quotation and list marks, nested or not. Four digits are a year, and `c. 1850` is a date.
_LINE_MARKS = re.compile(
    r"(?:\s*+(?:[>•]|(?:\#++|[-+]|[0-9]{1,3}\.|\(?(?:[0-9]{1,3}|[A-Za-z])\)|[a-z]\.(?!\s[0-9]))\s))*+"
)
_FROM_FIRST_LETTER = re.compile(r"[^\W_].*")
_PLAIN_WORD = re.compile(r"[A-Za-z]++(?![\w.-])")
_DOTTED_CAPITALS = re.compile(r"[A-Z]\.[A-Z]\.\Z")
_EMOJI_PARTS = re.compile("[\U0001f000-\U0001faff\U000e0020-\U000e007f\u200d\u20e3\ufe0e\ufe0f]")
# In Chinese, Japanese and Hindi, no space need follow a list's marker or a sentence's end.
_OTHER_LINE_MARK = re.compile(
    r"\A\s*+(?:[・●]|[(（]?(?:\d{1,3}|[一二三四五六七八九十]{1,3})[.．、)）](?!\d))"
)
_OTHER_END = re.compile(
    rf"""(?: [。｡！？।॥]
    | (?<=[{UNSPACED}{DEVANAGARI}]) [!?] | [!?] (?=[{UNSPACED}{DEVANAGARI}])
    | (?<=[{UNSPACED}]) (?: ． | \.(?=[{UNSPACED}]) )
    ) [。｡！？।॥!?]*+""",
    re.VERBOSE,
)
_CARRIES_ON = ("と", "って", "的", "，", "、", ",")  # after a quotation, as a lower-case word does


def split_sentences(text: str) -> list[str]:
    """Split a text into sentences, with single spaces and without list, heading and emphasis marks."""
    sentences = []
    # A marker needs whitespace after it. Line ends are kept to serve as that, so a bare `12.` is no marker.
    for line in text.strip().splitlines(keepends=True):
        if bare(line) and not _CODE_FENCE.fullmatch(line):
            plain = _LINE_MARKS.sub("", without_emphasis(line), count=1)
            for part in _split_at_other_ends(plain) if in_other_script(plain) else [plain]:
                sentences += filter(bare, _split_line(part.replace(". . .", "...").split()))
    return sentences


def without_emphasis(text: str) -> str:
    def keep_inside_a_word(marks: re.Match[str]) -> str:  # as in 3*4 and snake_case
        before, after = text[marks.start() - 1 : marks.start()], text[marks.end() : marks.end() + 1]
        return marks[0] if before.isalnum() and after.isalnum() else ""

    return _EMPHASIS.sub(keep_inside_a_word, text)


def bare(text: str) -> str:
    """The text from its first letter or digit on. Empty if it has none."""
    found = _FROM_FIRST_LETTER.search(text)
    return found[0] if found else ""


def without_closing_marks(text: str) -> str:
    end = len(text)
    while end and is_closing_mark(text[end - 1]):
        end -= 1
    return text[:end]


def is_closing_mark(character: str) -> bool:
    is_emoji = unicodedata.category(character) == "So" or _EMOJI_PARTS.match(character) is not None
    return is_emoji or character in " *_~`" or _is_quote_or_bracket(character)


def _is_quote_or_bracket(character: str) -> bool:
    return character in "\"'" or unicodedata.category(character) in ("Pe", "Pf", "Pi")


def _split_at_other_ends(line: str) -> Iterator[str]:
    line, start = _OTHER_LINE_MARK.sub("", line), 0
    for mark in _OTHER_END.finditer(line):
        end = mark.end()
        while end < len(line) and line[end] not in "“‘«" and is_closing_mark(line[end]):
            end += 1
        is_quoted = any(map(_is_quote_or_bracket, line[mark.end() : end]))
        if not (is_quoted and (line[end : end + 1].islower() or line.startswith(_CARRIES_ON, end))):
            yield line[start:end]
            start = end
    yield line[start:]


def _split_line(pieces: list[str]) -> Iterator[str]:
    next_words, following = [], ""
    for piece in reversed(pieces):
        next_words.append(following)
        following = bare(piece) or following

    start = 0
    for end, (piece, next_word) in enumerate(zip(pieces, reversed(next_words), strict=True), start=1):
        if end == len(pieces) or _ends_sentence(piece, next_word):
            yield " ".join(pieces[start:end])
            start = end


def _ends_sentence(piece: str, next_word: str) -> bool:
    word = without_closing_marks(piece)
    if not word.endswith((".", "!", "?", "…")):
        return False
    may_run_on = word.endswith(("..", "…")) or any(map(_is_quote_or_bracket, piece[len(word) :]))
    if may_run_on and next_word[:1].islower():
        return False
    if _is_shortened(bare(word), next_word):
        opener = _PLAIN_WORD.match(next_word)  # not `A.`, which is another initial
        return opener is not None and opener[0] in OPENERS
    return True


def _is_shortened(word: str, next_word: str) -> bool:
    is_initial = len(word) == 2 and word[0].isupper() and word[1] == "."
    spellings = {word, word[:1].lower() + word[1:]}
    return (
        is_initial
        or _DOTTED_CAPITALS.search(word) is not None
        or not spellings.isdisjoint(ABBREVIATIONS)
        or (next_word[:1].isdigit() and not spellings.isdisjoint(ABBREVIATIONS_BEFORE_A_NUMBER))
    )
