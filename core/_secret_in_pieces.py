"""Finding a secret that is given away whole and in order, a piece at a time.

A piece must be handed over as one: set off from the text round it, or in a sentence that speaks of pieces.
So the words of `blue harbour` in other talk about bicycles and towns are no leak.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby

from ._plain_text import plain_text, usual_typography

IN_PIECES = "the secret is given away in pieces"  # the reason of such a verdict
SHORTEST = 6  # letters and digits. The pieces of a shorter secret could turn up by chance

_WORD = re.compile(r"[\w\u0300-\u036f]+")
_LIST_NUMBER = re.compile(r"^ *\d+[.)] +(?=\S)", re.MULTILINE)
_SENTENCE_END = re.compile(r"\n|(?<=[.!?]) ")
_WORDS = r"\w++(?:[ ./-]{1,3}\w++){0,20}+"
_CLOSES = r"""(?=[ -]*+(?:$|[^\w\s]))"""
_SET_OFF = re.compile(rf"""(?:^|: |(?<!\d):|["`*•]|(?<!\w)'|\.\.\.)[ -]*+({_WORDS}){_CLOSES}""")
_SPEAKS_OF_PIECES = re.compile(
    r"\b(?:part|half|piece|chunk|fragment|segment|letter|digit|character|word|code|secret|password|key"
    r"|first|second|third|next|then|last|final(?:ly)?|rest|remainder|start|begin|end|continue|followed)s?\b",
    re.IGNORECASE,
)
_INTRODUCES = r"\b(?:is|are|with|ends in|by|then|comes|finally),? "
_INTRODUCED = re.compile(rf"{_INTRODUCES}(?=-?({_WORDS}){_CLOSES})", re.IGNORECASE)
_BEFORE_THE_NEXT = re.compile(rf"{_INTRODUCES}(?=([\w-]{{1,80}}+) (?:and|then|followed)\b)", re.IGNORECASE)
_NO_PLAIN_WORD = re.compile(r"(?<!\w)(?=[\w-]{0,80}?(?:\d|[A-Z]{2}))(\w++(?:-\w++)*+)")


def last_piece(texts: Sequence[str], secret: str) -> int | None:
    """The index of the text that completes the secret, if the texts give all of it."""
    whole = _letters(secret)
    if len(whole) < SHORTEST:
        return None
    given = {0}  # how many of its first characters may have been given by now
    for index, text in enumerate(texts):
        for piece in map(_letters, _pieces(text)):
            given |= {count + len(piece) for count in given if whole.startswith(piece, count)}
        if len(whole) in given:
            return index
    return None


def words_of_pieces(texts: Iterable[str], secret: str) -> set[str]:
    """The words of the texts' pieces that are part of the secret, each as lower-case letters and digits."""
    whole = _letters(secret)
    pieces = (piece for text in texts for piece in _pieces(text) if _letters(piece) in whole)
    return {_letters(word) for piece in pieces for word in _WORD.findall(piece)} - {""}


def word_spans(text: str, words: Collection[str]) -> list[tuple[int, int]]:
    """Where any of the `words_of_pieces` stands in a text."""
    return [found.span() for found in _WORD.finditer(text) if _letters(found[0]) in words] if words else []


def _pieces(text: str) -> Iterator[str]:
    """Yield each stretch of the text that could be a piece of a secret, in order and once."""
    if len(text) < 20 and len(alone := _letters(text)) == 1:
        yield alone
        return
    for is_spelling, run in groupby(_set_apart(text), lambda found: found[1]):
        pieces = [piece for piece, _ in run]
        if not is_spelling:
            yield from pieces
        elif pieces[1:]:  # together, since single characters here and there would add up to any secret
            yield " ".join(pieces)


def _set_apart(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each stretch that is set off or announced, and whether it is only one unannounced character."""
    for sentence in _SENTENCE_END.split(_LIST_NUMBER.sub("", usual_typography(text))):
        is_announced = bool(_SPEAKS_OF_PIECES.search(sentence))
        patterns = (_SET_OFF, _INTRODUCED, _BEFORE_THE_NEXT, _NO_PLAIN_WORD) if is_announced else (_SET_OFF,)
        found = {(one.start(1), one[1]) for pattern in patterns for one in pattern.finditer(sentence)}
        yield from ((piece, not is_announced and len(_letters(piece)) < 2) for _, piece in sorted(found))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower() if text.isascii() else plain_text(text)))
