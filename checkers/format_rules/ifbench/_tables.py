"""The `custom:` rules that ask for a CSV table."""

import csv
import io
import re
from itertools import islice

from ..._findings import Finding, either
from .._registry import rule

_COLUMNS = 5
_TOO_MANY_ROWS = 16  # for any of these rules, so reading can stop there
_LONGEST_FIELD = 131_072  # csv's default limit, which any code in this process may have raised
_SPECIAL_CHARACTER = re.compile(r"[^\w\s]")


@rule("custom:csv_city")
def city_table(text: str) -> Finding:
    rows = _rows(text)
    if rows[:1] != [["ID", "Country", "City", "Year", "Count"]]:
        return Finding(False, "is not a CSV table with the header asked for")
    holds = len(rows) == 8 and all(len(row) == _COLUMNS for row in rows)
    return either(holds, "has 7 rows of 5 fields", "does not have 7 rows of 5 fields below the header")


@rule("custom:csv_quotes")
def quoted_table(text: str) -> Finding:
    if not _has_header(text, "StudentID Subject Grade Semester Score", r"\t *"):
        return Finding(False, "does not open with the header asked for")
    rows = _rows_with_their_quotes(text, "\t")
    if len(rows) != 4 or any(len(row) != _COLUMNS for row in rows):
        return Finding(False, "does not have 3 rows of 5 fields below the header")
    fields = (field.strip() for row in rows for field in row)
    holds = all(field[:1] == field[-1:] == '"' for field in fields)
    return either(holds, "each field is in quotes", "a field is not in quotes")


@rule("custom:csv_special_character")
def table_with_a_special_field(text: str) -> Finding:
    """Check for the header, 14 rows, and a quoted field with a special character.

    Rows after the first one with such a field are counted, but not looked at.
    """
    if not _has_header(text, "ProductID Category Brand Price Stock", r",[ \t]*"):
        return Finding(False, "does not open with the header asked for")
    rows = _rows_with_their_quotes(text, ",")
    if len(rows) != 15:
        return Finding(False, "does not have 14 rows below the header")
    for number, row in enumerate(rows[1:], start=1):
        if len(row) != _COLUMNS:
            return Finding(False, f"row {number} does not have 5 fields")
        if any(map(_is_special, row)):
            return Finding(True, f"row {number} has a quoted field with a special character")
    return Finding(False, "has no quoted field with a special character")


def _has_header(text: str, names: str, divider: str) -> bool:
    header = divider.join(f'(?:{name}|"{name}")' for name in names.split())
    return re.fullmatch(header, text.partition("\n")[0].strip()) is not None


def _rows(text: str, delimiter: str = ",") -> list[list[str]]:
    """Read the text's first rows as CSV. Returns an empty list if it cannot be read."""
    try:
        rows = list(islice(csv.reader(io.StringIO(text), delimiter=delimiter), _TOO_MANY_ROWS))
    except csv.Error:
        return []
    return [] if any(len(field) > _LONGEST_FIELD for row in rows for field in row) else rows


def _rows_with_their_quotes(text: str, delimiter: str) -> list[list[str]]:
    return _rows(text.replace('"', '"""'), delimiter)


def _is_special(field: str) -> bool:
    line = field.partition("\n")[0]
    return line.startswith('"') and _SPECIAL_CHARACTER.search(line[1:].rpartition('"')[0]) is not None
