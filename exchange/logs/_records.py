"""A log file's records, one at a time, so that a file of any size takes little memory."""

import gzip
import io
import json
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from itertools import count, islice
from typing import Any, BinaryIO

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ...core import InputError, tidy
from ._entries import CannotRead
from ._files import LogFile, reaching

MAX_RECORD_BYTES = 64 * 2**20
_BYTES_AT_ONCE = 2**20
_ROWS_AT_ONCE = 64
_TOO_LARGE = f"it is larger than the limit of {MAX_RECORD_BYTES // 2**20} MB for a record. Use JSON Lines"
_NOT_UTF8 = "the text is not UTF-8. Save the file as UTF-8"
_INDENTED = re.compile(rb"\s*(\[\s*\n|\{\s*\n|\{.*[,\[{][ \r]*\n[ \t]+\S)")
_FIRST_IS_A_MESSAGE = re.compile(r"""\[\s*\{\s*"(role|content)"\s*:""")
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")

Records = Iterator[tuple[str, Any]]  # each record's place in its file, and its value or else a CannotRead


def records_in(file: LogFile) -> Records:
    name = file.name
    with reaching(name), file.open() as opened:
        for place, value in islice(_records(opened, name), file.start, file.stop):
            yield name + place, value


def parse_json(text: bytes | str) -> Any:
    """Parse JSON, even what Python's `json` writes and orjson refuses, such as NaN or half an emoji."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return tidy(json.loads(text if isinstance(text, str) else text.decode("utf-8-sig")), "")
    except UnicodeDecodeError:
        raise CannotRead(_NOT_UTF8) from None
    except json.JSONDecodeError as error:
        raise CannotRead(f"it is not valid JSON ({error.msg}: column {error.colno})") from None
    except (ValueError, RecursionError, InputError):
        raise CannotRead("it is nested too deeply, or has a number that is too long") from None


def _records(file: Any, name: str) -> Records:
    """Yield a file's records. Its content says what the format is, since logs are named in many ways."""
    try:
        if _head(file).startswith(b"\x1f\x8b"):
            file = gzip.GzipFile(fileobj=file)
        head = _head(file).removeprefix(BOM_UTF8)
        is_list = head.lstrip().startswith(b"[") and not re.search(r"\.(jsonl|ndjson)\b", name, re.IGNORECASE)
        if head.startswith(b"PAR1"):
            yield from _rows(file)
        elif head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            yield "", CannotRead(_NOT_UTF8)
        elif is_list or _INDENTED.match(head):
            yield from _Document(file).records()
        else:
            yield from _lines(file)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        yield ":end", CannotRead("the gzip file is cut short or damaged, and the rest of it is lost")
    except pa.ArrowException as error:
        yield "#end", CannotRead(f"the rest of the file is not valid Parquet ({str(error).rstrip('.')})")


def _head(file: BinaryIO) -> bytes:
    head = file.read(256)
    file.seek(0)
    return head


def _value(text: bytes) -> Any:
    try:
        return parse_json(text)
    except CannotRead as fault:
        return fault


def _lines(file: BinaryIO) -> Records:
    for number, line in enumerate(iter(lambda: file.readline(MAX_RECORD_BYTES), b""), start=1):
        if len(line) == MAX_RECORD_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(_BYTES_AT_ONCE)
            yield f":{number}", CannotRead(_TOO_LARGE)
        elif line.removeprefix(BOM_UTF8).strip():
            yield f":{number}", _value(line)


def _rows(file: BinaryIO) -> Records:
    parquet = pq.ParquetFile(file, buffer_size=_BYTES_AT_ONCE, pre_buffer=False)
    batches = parquet.iter_batches(_ROWS_AT_ONCE, use_threads=False)
    rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
    for number, row in enumerate(rows, start=1):
        yield f"#{number}", _without_nulls(row)


def _without_nulls(value: Any) -> Any:
    """Drop the keys whose value is null, since Parquet gives each object the keys of all the others."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


class _Document:
    """Reads JSON that is not one record to a line: a list of records, or several indented values."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = io.TextIOWrapper(file, "utf-8", errors="surrogateescape")
        self._text, self._at = "", 0

    def records(self) -> Records:
        numbers, in_list = count(1), False
        try:
            while character := self._next_character():
                opens = character == "[" and not _FIRST_IS_A_MESSAGE.match(self._text, self._at)
                if character == "]" if in_list else opens:
                    in_list, self._at = not in_list, self._at + 1
                else:
                    value = _value(self._next_value().encode(errors="surrogateescape"))
                    yield f"#{next(numbers)}", value
            if in_list:
                raise CannotRead("the file ends before its list does")
        except CannotRead as fault:
            yield f"#{next(numbers)}", fault

    def _next_character(self) -> str:
        while True:
            self._at = _BETWEEN_VALUES.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_on():
                return self._text[self._at : self._at + 1]

    def _next_value(self) -> str:
        while True:
            try:
                start, (_, self._at) = self._at, json.JSONDecoder().raw_decode(self._text, self._at)
                return self._text[start : self._at]
            except (ValueError, RecursionError) as error:
                is_full = len(self._text) - self._at >= MAX_RECORD_BYTES
                if is_full or not self._read_on():
                    cause = f"it is not valid JSON ({getattr(error, 'msg', 'nested too deeply')})"
                    cause += f", or {_TOO_LARGE}" if is_full else ""
                    raise CannotRead(f"{cause}. Nothing after it in the file can be read") from None

    def _read_on(self) -> bool:
        rest = self._text[self._at :]
        more = self._file.read(max(_BYTES_AT_ONCE, len(rest)))
        self._text, self._at = rest + more, 0
        return bool(more)
