"""Pieces of sentences. `Markup.format` escapes all that is put into it."""

from collections.abc import Iterable

from markupsafe import Markup

from ..core import Json
from ._text import interval, percent, signed

MOST_NAMES = 6


def sentence(template: str, *values: object) -> Markup:
    return Markup(template).format(*values)


def name(model: str) -> Markup:
    return sentence("<b>{}</b>", model)


def listed(items: Iterable[str]) -> Markup:
    """Such as "a, b and c". The tables have what a long list leaves out."""
    items = list(items)
    if len(items) > MOST_NAMES + 1:
        items[MOST_NAMES:] = [f"{len(items) - MOST_NAMES} others"]
    return Markup(" and ").join(filter(None, [Markup(", ").join(items[:-1]), items[-1]]))


def score(row: Json, column: str) -> str:
    return f"{percent(row[column])}% ({interval(row, column)})"


def points(row: Json, column: str = "difference") -> str:
    return f"{signed(row[column])} points ({interval(row, column)})"
