"""Users' files of rows: JSON Lines, a JSON list, Parquet or CSV."""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._files import MAX_FILE_BYTES, read_json_rows, read_text, well_formed

_MAX_TITLE_LINES = 20
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # all but the tab and the line feed
_NEEDS_APOSTROPHE = re.compile(r"""'*(?:\t|\s*[=+@-])|'+"[^\n]*\\[bfru]""")


def read_records(
    path: Path, columns: Collection[str] = (), noun: str = "row", *, keep_going: bool = False
) -> Iterator[tuple[str, Any]]:
    """Each row's place and value. `columns` are as in `read_csv`, and `noun` is what places call a row.

    A row of JSON may be any value. In Parquet, a key that only other rows have is there as None.
    With `keep_going`, a line of JSON Lines that cannot be parsed has its InputError as its value.
    """
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        from ._parquet import parquet_rows  # pyarrow is slow to import, and most files are not Parquet

        return ((f"{path}, {noun} {number}", row) for number, row in enumerate(parquet_rows(path), start=1))
    if suffix in (".csv", ".tsv"):
        rows = read_csv(path, columns)
        return ((place, {name: _from_csv_text(text) for name, text in row.items()}) for place, row in rows)
    return read_json_rows(path, noun, keep_going)


def read_csv(path: Path, columns: Collection[str] = ()) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place and values, under lower-case headers. Commas, semicolons or tabs may divide them.

    A title above the header is skipped, if the header names one of `columns`.
    """
    *top, rest = (read_text(path) + "\n").split("\n", _MAX_TITLE_LINES)
    csv.field_size_limit(MAX_FILE_BYTES)
    skipped = _header_index(top, columns)
    delimiter = _delimiter(top[skipped])
    reader = csv.reader(io.StringIO("\n".join([*top[skipped:], rest])), delimiter=delimiter, strict=True)
    rows = (row for row in reader if any(value.strip() for value in row))
    try:
        header = [name.strip().lower() for name in next(rows, [])]
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise csv.Error(f"the header has {repeated[0]!r} twice")
        for row in rows:
            if len(row) < len(header) or any(row[len(header) :]):
                hint = ". If a title stands above the header, remove it" if len(header) == 1 else ""
                raise csv.Error(f"{len(row)} values, but the header has {len(header)}{hint}")
            values = {name: value for name, value in zip(header, row, strict=False) if name}
            yield f"{path}, line {skipped + reader.line_num}", values
    except csv.Error as error:
        raise InputError(f"{path}, line {skipped + reader.line_num}: not valid CSV: {error}.") from None


def as_csv_text(text: str) -> str:
    """Escape text so that neither a spreadsheet nor a terminal will run it. `read_records` undoes that.

    An apostrophe goes before what looks like a formula, or like the output of this function.
    Text with control characters becomes an apostrophe and a JSON string.
    """
    if _CONTROL.search(text):
        quoted = json.dumps(text, ensure_ascii=False)
        return "'" + _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
    return "'" + text if _NEEDS_APOSTROPHE.match(text) else text


def _from_csv_text(text: str) -> str:
    if not text.startswith("'"):
        return text
    try:
        original = well_formed(json.loads(text[1:])) if text.startswith("'\"") else text[1:]
    except ValueError:
        return text
    return original if as_csv_text(original) == text else text


def _header_index(lines: list[str], columns: Collection[str]) -> int:
    """Find the header: the line that names most columns with only a title above, or the first with text.

    A row of data can hold a column's name too, as a ticket of the type "Question" does. It is told from a
    header by the line above it that is just as wide.
    """

    def is_header(index: int) -> bool:
        named, delimiter = _named(lines[index], columns), _delimiter(lines[index])
        *above, width = (_width(line, delimiter) for line in lines[: index + 1])
        is_set_apart = above[-1:] == [0] and named >= min(2, width)
        return named > 0 and (max(above, default=0) < width or is_set_apart)

    first = next((index for index, line in enumerate(lines) if line.strip(",; \t")), 0)
    headers = filter(is_header, range(len(lines)))
    return max(headers, key=lambda index: _named(lines[index], columns), default=first)


def _delimiter(header: str) -> str:
    return max(",;\t", key=header.count)


def _width(line: str, delimiter: str) -> int:
    """The number of cells up to the last one that is filled."""
    cells = next(csv.reader([line], delimiter=delimiter))
    return max((number for number, cell in enumerate(cells, start=1) if cell.strip()), default=0)


def _named(line: str, columns: Collection[str]) -> int:
    def plain(name: str) -> str:
        return re.sub(r"[\W_]", "", name.lower())

    return len({*map(plain, re.split(r"[,;\t]", line))} & {*map(plain, columns)})
