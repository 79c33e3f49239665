"""The ways in which these rules divide a text. A mark is one of the 32 ASCII punctuation characters."""

import re
import string
import unicodedata

from ...text import punkt_tokens

MARKS = string.punctuation
MARKS_AND_SPACE = MARKS + " "
_DELETE_MARKS = str.maketrans("", "", MARKS)


def without_marks(text: str) -> str:
    return text.translate(_DELETE_MARKS)


def peeled(text: str) -> str:
    """Strip marks and plain spaces from both ends of the text. Other whitespace stays."""
    return text.strip(MARKS_AND_SPACE)


def bare_words(text: str) -> list[str]:
    """The text's words with all marks deleted: `don't` is `dont`, and a lone `-` is nothing."""
    return without_marks(text).split()


def word_runs(text: str) -> list[str]:
    """The text's runs of letters, digits and underscores. `don't` and `3.14` are two each."""
    return re.findall(r"\w+", text)


def word_tokens(text: str) -> list[str]:
    """NLTK's tokens, less those that are only punctuation. `don't` is `do` and `n't`."""
    return [token for token in punkt_tokens(text) if any(map(str.isalnum, token))]


def occurrences(word: str, text: str) -> int:
    """Count how often the word stands in the text as a whole word, in any case."""
    return len(re.findall(rf"\b{re.escape(word.strip())}\b", text, re.IGNORECASE))


def as_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
