"""Pieces of sentences. Scores arrive on a scale of 0 to 1, and are written in percent."""

from collections.abc import Iterable

from ...core import one_line


def named(name: str) -> str:
    return "`" + (one_line(name).replace("`", "'") or "?") + "`"


def listed(items: Iterable[str], most: int = 3) -> str:
    """Join as in "a, b and c". A longer list ends with a count of the others."""
    items = list(items)
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(score: float) -> str:
    return f"{100 * score:z.1f}"


def with_interval(value: float, low: float, high: float, unit: str = "") -> str:
    """A value with its interval, as in "6.4 points (3.9 to 8.8)"."""
    return f"{percent(value)}{unit} ({percent(low)} to {percent(high)})"


def sentences(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
