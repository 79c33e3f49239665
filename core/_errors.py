"""Errors whose message is all that the user needs to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class HeedbenchError(Exception):
    """The work could not be finished."""

    exit_status = 1


class InputError(HeedbenchError):
    """An option, the configuration or an input file is wrong."""

    exit_status = 2


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or lists them all. It starts with a space."""
    known = sorted(set(known))
    if close := get_close_matches(word.lower(), known, n=1):
        return f" Did you mean {close[0]!r}?"
    return f" Choose from: {', '.join(known)}." if known else ""
