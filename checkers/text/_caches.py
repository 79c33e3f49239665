"""Doing slow work once: loading a model, or reading a text that recurs."""

from collections.abc import Callable
from functools import cache, lru_cache
from threading import Lock
from typing import TypeVar

T = TypeVar("T")


def once(load: Callable[[], T]) -> Callable[[], T]:
    """Like `functools.cache`, but threads that arrive together wait for one load instead of each doing it."""
    lock, cached = Lock(), cache(load)

    def get() -> T:
        with lock:
            return cached()

    return get


def cached_if_short(*, longest: int, count: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Cache results for the last `count` texts. Those over `longest` are not cached, to save memory."""

    def decorate(read: Callable[[str], T]) -> Callable[[str], T]:
        cached = lru_cache(count)(read)
        return lambda text: cached(text) if len(text) <= longest else read(text)

    return decorate
