"""Sentences and words as NLTK splits them, with nothing to download.

Each function raises TooLongToSplit for a text past the limit, or one on which NLTK runs out of time.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from ._caches import cached_if_short, once

if TYPE_CHECKING:  # NLTK is slow to import, and most runs split nothing
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

MAX_CHARACTERS = 250_000
_LONG_RUN = re.compile(r"((.)\2{31})\2++", re.DOTALL)


class TooLongToSplit(Exception):
    pass


def punkt_sentences(text: str) -> list[str]:
    """Split the text into sentences, as NLTK's `sent_tokenize` does."""
    return _split(_sentence_tokenizer().tokenize, text)


def punkt_tokens(text: str) -> list[str]:
    """Split the text into tokens, as NLTK's `word_tokenize` does."""
    words_of = cache(_words)  # a model that is stuck repeats one sentence
    return [token for sentence in punkt_sentences(text) for token in words_of(sentence)]


def count_sentences(text: str) -> int:
    return len(_shortened_sentences(text))


def count_capital_words(text: str) -> int:
    return sum(map(_capital_words, _shortened_sentences(text)))


@cached_if_short(longest=1000, count=1024)
def _capital_words(sentence: str) -> int:
    if sentence == sentence.lower() and sentence.isascii():  # it has no capital to find
        return 0
    return sum(map(str.isupper, _words(sentence)))


def _shortened_sentences(text: str) -> list[str]:
    # Punkt is slow on each mark of a long run, and 32 of a character split as a million do.
    return punkt_sentences(_LONG_RUN.sub(r"\1", text))


def _words(sentence: str) -> list[str]:
    return _split(_word_tokenizer().tokenize, sentence)


def _split(tokenize: Callable[[str], list[str]], text: str) -> list[str]:
    if len(text) > MAX_CHARACTERS:
        raise TooLongToSplit(f"is too long to check: the limit is {MAX_CHARACTERS:,} characters")
    try:
        return tokenize(text)
    except TimeoutError:  # NLTK gives each of its patterns five seconds
        raise TooLongToSplit("took too long to split into sentences and words") from None


@once
def _sentence_tokenizer() -> "PunktSentenceTokenizer":
    import punkt
    from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

    # Only the model comes from `punkt`: its own tokenizer departs from NLTK's at `?!` and `. . .`.
    model, parameters = punkt.load_model("english"), PunktParameters()
    parameters.abbrev_types = model.abbrev_types
    parameters.collocations = model.collocations
    parameters.sent_starters = model.sent_starters
    parameters.ortho_context = defaultdict(int, model.ortho_context)
    return PunktSentenceTokenizer(parameters)


@once
def _word_tokenizer() -> "NLTKWordTokenizer":
    from nltk.tokenize import NLTKWordTokenizer

    return NLTKWordTokenizer()
