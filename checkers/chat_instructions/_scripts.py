"""Chinese, Japanese and Hindi, whose sentences, words and numbers are not set apart as English ones are.

These readings hold only for text that is mainly in such a script, so English that quotes one is not affected.
"""

import re

from icu4py.breakers import WordBreaker

from ...core import well_formed

# Ranges for a character class. Kana and Han are written without spaces.
UNSPACED = (
    "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
DEVANAGARI = "\u0900-\u0963\u0970-\u097f"  # with the vowel signs, which `\w` lacks, but no danda or digit
# The marks that a writer of these scripts puts for `.`, `!` and `?`.
ASCII_MARKS = str.maketrans("。｡．।॥！？", ".....!?")
UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
SPACED_LETTER = rf"(?:[^\W{UNSPACED}]|[{DEVANAGARI}])"  # one that makes a word beside it a longer word

_OTHER_LETTER = re.compile(f"[{UNSPACED}{DEVANAGARI}]")
_LATIN_WORD = re.compile("[A-Za-z]+")


def in_other_script(text: str) -> bool:
    """Whether the text has Chinese, Japanese or Hindi letters, and at least as many as Latin words."""
    count = 0 if text.isascii() else len(_OTHER_LETTER.findall(text))
    return count > 0 and count >= len(_LATIN_WORD.findall(text))


def word_pieces(sentence: str) -> list[str]:
    """Split a sentence at whitespace, and split Chinese and Japanese further by ICU's dictionary."""
    if not in_other_script(sentence):
        return sentence.split()
    return [
        word
        for piece in well_formed(sentence).split()
        for word in (WordBreaker(piece, "und") if UNSPACED_LETTER.search(piece) else [piece])
    ]
