"""Reading users' files. Every fault becomes a message with the file, the place and the cause."""

import csv
import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ._errors import InputError

MAX_FILE_BYTES = 512 * 2**20
MAX_NESTING = 64


def well_formed(text: str) -> str:
    """The text with each lone surrogate, which UTF-8 cannot hold, as U+FFFD."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def tidy(value: Any, place: str, depth: int = 0) -> Any:
    """Parsed data with well-formed text throughout. Refuses data that is nested too deeply."""
    if isinstance(value, str):
        return well_formed(value)
    if depth > MAX_NESTING:
        raise too_deep(place)
    if isinstance(value, list):
        return [tidy(item, place, depth + 1) for item in value]
    if isinstance(value, dict):
        return {tidy(key, place): tidy(item, place, depth + 1) for key, item in value.items()}
    return value


def read_bytes(path: Path, max_bytes: int) -> bytes:
    with _within_limit(path, max_bytes):
        return path.read_bytes()


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    """A UTF-8 file's text, without a byte-order mark, and with line feeds for line ends."""
    try:
        with _within_limit(path, max_bytes):
            return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: the text is not UTF-8. Save the file as UTF-8.") from None


def read_json(path: Path) -> Any:
    return _parse_json(read_text(path), path, first_line=1)


def read_json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line's place and value. Only a line feed ends a line: text may hold U+2028 and its kin."""
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            yield f"{path}, line {number}", _parse_json(line, path, first_line=number)


def read_csv(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and values, under lower-case headers. Commas, semicolons or tabs may divide them."""
    text = read_text(path)
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    csv.field_size_limit(MAX_FILE_BYTES)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
    rows = (row for row in reader if any(value.strip() for value in row))
    try:
        header = [name.strip().lower() for name in next(rows, [])]
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise csv.Error(f"the header has {repeated[0]!r} twice")
        for row in rows:
            if len(row) < len(header) or any(row[len(header) :]):
                raise csv.Error(f"{len(row)} values, but the header has {len(header)}")
            values = {name: value for name, value in zip(header, row, strict=False) if name}
            yield f"{path}, line {reader.line_num}", values
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not valid CSV: {error}.") from None


@contextmanager
def _within_limit(path: Path, max_bytes: int) -> Iterator[None]:
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path}: the file is larger than the limit of {max_bytes // 2**20} MB.")
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def _parse_json(text: str, path: Path, first_line: int) -> Any:
    place = f"{path}, line {first_line}"
    try:
        return tidy(json.loads(text), place)
    except json.JSONDecodeError as error:
        place = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON: {error.msg}.") from None
    except ValueError:
        raise InputError(f"{place}: a number has too many digits.") from None
    except RecursionError:
        raise too_deep(place) from None


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: the data is nested deeper than the limit of {MAX_NESTING} levels.")
