"""Matching the keys of a user's chat, and finding those that are misspelt or hold what cannot be sent."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from ...core import InputError, Json, suggestion

_UNSENDABLE = re.compile(
    r"(?:video|audio|tool|function|document|file|attachment|img|picture|context|system)s?_?\d*"
    r"|(?:image|video|audio)_(?:url|path|file)s?|images?|instruction_id_list|checker"
)
_SLIP_CUTOFF = 0.88


def lower_keys(value: Any, what: str) -> Json:
    if not isinstance(value, dict):
        raise InputError(f"{what} should be a JSON object.")
    lowered = {str(key).strip().lower(): item for key, item in value.items()}
    if len(lowered) < len(value):
        raise InputError(f"{what} has two keys that differ only in case or spacing.")
    return lowered


def take(entry: Json, *keys: str) -> Any:
    """Pop the first of the keys whose value is not None. In a table, other rows' keys are there as null."""
    return next((entry.pop(key) for key in keys if entry.get(key) is not None), None)


def refuse_slips(keys: Iterable[str], ours: Iterable[str]) -> None:
    """Refuses a key that looks like one of ours misspelt. Any other is taken for the user's own note."""
    known = list(ours)
    for key in keys:
        if key not in known and (close := get_close_matches(key, known, n=1, cutoff=_SLIP_CUTOFF)):
            raise InputError(f"unknown key {key!r}.{suggestion(key, close)}")


def unsendable_keys(leftover: Json) -> list[str]:
    """Pick out the unused keys that look like part of the chat, such as `audio`, and not like notes."""
    return [key for key, value in leftover.items() if value and _UNSENDABLE.fullmatch(key)]
