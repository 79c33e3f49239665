"""Finding and reading a JSON Lines file of prompts with their rules."""

from pathlib import Path
from typing import Annotated, Any, Generic, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, Field, StrictInt

from ...checkers.format_rules import Text, exact_format_rules
from ...core import InputError, Json, digest, parse_form, read_json_lines
from .._benchmark import Progress
from ..files import data_folder, fetch_checked, files_below, how_to_get


def _given_parameters(parameters: Any) -> Any:
    """Restore a rule's parameters to how they were first written: drop nulls, and make whole floats ints.

    A file that has been a table gives each rule all the names, with nulls, and its counts as floats.
    """
    if not isinstance(parameters, dict):
        return parameters
    return {
        name: int(value) if isinstance(value, float) and value.is_integer() else value
        for name, value in parameters.items()
        if value is not None
    }


class Row(BaseModel):
    key: StrictInt | Annotated[str, Field(min_length=1)]
    instruction_id_list: list[str]
    kwargs: list[Annotated[Json, BeforeValidator(_given_parameters)]]

    @property
    def expected(self) -> Json:
        return {"instruction_id_list": self.instruction_id_list, "kwargs": self.kwargs}


class Prompt(Row):
    prompt: Text


RowT = TypeVar("RowT", bound=Row)


class PublishedFile(NamedTuple, Generic[RowT]):
    suite: str
    folder_url: str
    name: str
    form: type[RowT]
    rows: int
    file_sha256: str
    content_sha256: str  # of the parsed rows, which a byte-order mark or CRLF does not change

    def fetch(self, folder: Path, mirror: str | None, progress: Progress) -> None:
        fetch_checked(mirror or self.folder_url, {self.name: self.file_sha256}, folder, progress)


def read_rows(file: PublishedFile[RowT], data: Path | None) -> tuple[list[RowT], tuple[str, ...]]:
    """The rows, and a deviation if they are not the published ones."""
    folder = data_folder(file.suite, data)
    paths = [path for path in files_below(folder) if path.name == file.name]
    if not paths:
        raise InputError(f"{folder}: {file.name} cannot be found. {how_to_get(file.suite)}")
    rows = _read(paths[0], file.form)
    for other in paths[1:]:
        if _read(other, file.form) != rows:
            raise InputError(f"{paths[0]} and {other} differ. Give --data a folder with only one of them.")
    if digest([row.model_dump() for row in rows]) == file.content_sha256:
        return rows, ()
    size = (
        ""
        if len(rows) == file.rows
        else f": it has {len(rows)} row{'s' if len(rows) > 1 else ''}, not {file.rows}"
    )
    return rows, (f"The data differs from the published {file.name}{size}.",)


def _read(path: Path, form: type[RowT]) -> list[RowT]:
    rows: dict[str, RowT] = {}
    for place, value in read_json_lines(path):
        row = parse_form(form, value, place)
        try:
            exact_format_rules.check_expected(row.expected)
        except InputError as fault:
            raise InputError(f"{place}: {fault}") from None
        if rows.setdefault(str(row.key), row) is not row:
            raise InputError(f"{place}: the key {row.key!r} is there twice.")
    if not rows:
        raise InputError(f"{path}: the file holds no rows.")
    return list(rows.values())
