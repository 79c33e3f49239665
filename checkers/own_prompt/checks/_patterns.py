"""Regular expressions, with limits on the memory and the time that one may take."""

from functools import lru_cache
from typing import Annotated

import regex
from pydantic import AfterValidator

from ....core import usual_typography
from ...format_rules import Text
from ._kinds import kind
from ._outcomes import BLANK, Holds, Undecided
from ._passage import Passage
from ._pattern_size import MAX_SIZE, is_too_large

TOO_SLOW = (
    "its pattern or schema ran out of time",
    "Simplify the rule's pattern or schema: a repeat inside a repeat is the usual cause.",
)
_SECONDS, _SECONDS_PER_CHARACTER = 0.1, 2e-6  # of the processor, for each search


def compiling(pattern: str) -> str:
    """Return the pattern unchanged. Raises ValueError if it is not valid, or would take too much memory."""
    _compiled(pattern)
    return pattern


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> regex.Pattern[str]:
    if is_too_large(pattern):
        raise ValueError(
            f"the pattern is too large: with its repeats written out, it is past the limit of {MAX_SIZE:,} "
            "characters. Use smaller counts, or fewer repeats inside repeats."
        )
    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"the pattern does not compile: {error}.") from None


def _typed_as_meant(pattern: str) -> str:
    if "\b" in pattern:
        raise ValueError(r"between double quotes, \b is a backspace. Put the pattern in single quotes.")
    return pattern


Pattern = Annotated[Text, AfterValidator(_typed_as_meant), AfterValidator(compiling)]


@kind("form")
def has_match(passage: Passage, matches: Pattern) -> Holds:
    return _search(passage, matches)


@kind("ban")
def lacks_match(passage: Passage, not_matches: Pattern) -> Holds:
    found, reason = _search(passage, not_matches)
    return not found, reason


def is_found(pattern: str, text: str) -> bool:
    """Whether the pattern is found in the text. Raises TimeoutError if the search runs out of time.

    The search keeps the interpreter's lock, so other threads use none of its time.
    """
    seconds = _SECONDS + _SECONDS_PER_CHARACTER * len(text)
    try:
        return _compiled(pattern).search(text, timeout=seconds, concurrent=False) is not None
    except MemoryError:  # the engine's own limit on backtracking
        raise TimeoutError from None


def _search(passage: Passage, pattern: str) -> Holds:
    """Whether the pattern is found. Raises Undecided if time runs out."""
    # The reason does not quote the match, which may be a card's number, or part of a secret.
    texts = dict.fromkeys([*passage.texts, *(usual_typography(text).strip() for text in passage.texts)])
    try:
        if any(is_found(pattern, text) for text in texts):
            return True, "matches the pattern"
    except TimeoutError:
        raise Undecided(*TOO_SLOW) from None
    return False, "does not match the pattern" if passage.text else BLANK
