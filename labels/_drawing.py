"""Which conversations to label next."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

T = TypeVar("T")


def in_drawing_order(verdicts: Mapping[T, bool], lots: Mapping[T, float]) -> list[T]:
    """The items in an order whose first n, for any n, are a random sample within each of the two verdicts.

    `lots` are random numbers from 0 to 1. Each verdict's share of the sample goes by the square root of its
    count: of 900 kept and 100 broken, a quarter are drawn from the broken. A place in the list does not give
    its verdict away.
    """
    counts = Counter(verdicts.values())
    return sorted(verdicts, key=lambda item: lots[item] * counts[verdicts[item]] ** 0.5)
