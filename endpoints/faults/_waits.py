"""How long a server asks us to wait. Each provider says it in another place."""

import re
import time
from collections.abc import Mapping
from datetime import datetime
from email.utils import mktime_tz, parsedate_tz

_NUMBER = r"\d{1,15}(?:\.\d+)?"
_UNIT = r"ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?"
_PART = re.compile(rf"({_NUMBER}) ?({_UNIT})(?![a-z])")
_IN_WORDS = re.compile(
    rf"(?:again|retry|retrydelay|wait|resets?)\W+(?:(?:in|after|for) )?((?:{_PART.pattern} ?)+)"
)


def asked_wait(headers: Mapping[str, str], text: str) -> float | None:
    """The seconds that an error asks us to wait, from its headers or its lower-case text, or None."""
    if re.fullmatch(_NUMBER, headers.get("retry-after-ms", "")):
        return float(headers["retry-after-ms"]) / 1000
    if (seconds := _seconds(headers.get("retry-after", ""))) is not None:
        return seconds
    if found := _IN_WORDS.search(text):
        return _seconds(found[1])
    return _until_reset({name.lower(): value for name, value in headers.items()})


def _until_reset(headers: dict[str, str]) -> float | None:
    """Seconds until all spent limits reset, or until the first reset if none is spent.

    The headers give every limit's reset, even that of a daily one which is far from spent.
    """
    resets = {
        name: seconds
        for name, value in headers.items()
        if "ratelimit" in name and "reset" in name and (seconds := _seconds(value)) is not None
    }
    spent = [wait for name, wait in resets.items() if headers.get(name.replace("reset", "remaining")) == "0"]
    return max(spent) if spent else min(resets.values(), default=None)


def _seconds(value: str) -> float | None:
    """Read a wait in seconds from a number, a duration such as 6m0s, or a time to come. None if it fails."""
    if re.fullmatch(_NUMBER, value):
        number = float(value)
        return number if number < 1e9 else _from_now(number if number < 1e12 else number / 1000)
    if _PART.match(value):
        return sum(float(number) * _unit_seconds(unit) for number, unit in _PART.findall(value))
    try:
        date = parsedate_tz(value)
        return _from_now(mktime_tz(date) if date else datetime.fromisoformat(value).timestamp())
    except (ValueError, OverflowError):
        return None


def _unit_seconds(unit: str) -> float:
    return 0.001 if unit.startswith(("ms", "milli")) else {"s": 1, "m": 60, "h": 3600}[unit[0]]


def _from_now(timestamp: float) -> float:
    return max(0, timestamp - time.time())
