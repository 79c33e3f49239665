"""Looking values up in a record, for `--messages-at` and `--by`."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from ...core import Json, one_line
from ._entries import CannotRead
from ._records import parse_json

_TIMES = ("timestamp", "time", "created_at", "created", "start_time", "startTime", "date", "ts")
_LONGEST_VALUE = 200


def unpacked(value: Any) -> Any:
    """Parse a list or an object that was logged as JSON text. Any other value is returned as it is."""
    if isinstance(value, str | bytes) and value.lstrip()[:1] in ("[", "{", b"[", b"{"):
        with suppress(CannotRead):
            return parse_json(value)
    return value


def value_at(record: Any, key: str) -> Any:
    """The value of a key, or of a path such as `meta.version`. None where there is none."""
    if not isinstance(record := unpacked(record), dict):
        return None
    first, dot, rest = key.partition(".")
    return value_at(record.get(first), rest) if dot and key not in record else record.get(key)


def fields_of(record: Json, names: Sequence[str]) -> dict[str, str]:
    """The values of those named fields that the record has. A missing `day` is taken from its time."""
    found = {}
    for name in names:
        values = (value_at(record, start + name) for start in ("", "metadata.", "request.", "response."))
        value = next((value for value in values if value is not None), None)
        if value is None and name == "day":
            value = next(filter(None, (_day(record.get(key)) for key in _TIMES)), None)
        if value is not None:
            text = str(value).lower() if isinstance(value, bool) else str(value)
            found[name] = one_line(text)[:_LONGEST_VALUE]
    return found


def _day(time: Any) -> str | None:
    """The date of an ISO 8601 time, or of seconds or a finer unit since 1970. A zoned time counts in UTC."""
    with suppress(ValueError, OverflowError, OSError):
        if str(time).replace(".", "", 1).isdigit() and (seconds := float(time)) > 1e8:
            for _ in ("milliseconds", "microseconds", "nanoseconds"):
                seconds = seconds / 1000 if seconds > 1e11 else seconds
            return str(datetime.fromtimestamp(seconds, UTC).date())
        moment = datetime.fromisoformat(str(time))
        return str((moment.astimezone(UTC) if moment.tzinfo else moment).date())
    return None
