"""Seeded choices that are the same in every process and every Python version.

They decide which requests are sent, so a change here would make users pay for their replies again.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import TypeVar

SEED = 0
T = TypeVar("T")


def chance(key: str) -> float:
    """A number from 0 up to 1, fixed by the key."""
    return int.from_bytes(hashlib.sha256(f"{SEED}:{key}".encode()).digest()[:6]) / 2**48


def pick(options: Sequence[T], key: str) -> T:
    return options[int(chance(key) * len(options))]


def shuffled(items: Iterable[T], key: str) -> list[T]:
    places = sorted(enumerate(items), key=lambda place: chance(f"{key}:{place[0]}"))
    return [item for _, item in places]
