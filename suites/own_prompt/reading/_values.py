"""The types of the file's plain values, and helpers that give an error or a warning its place in the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from ....core import InputError, Json
from ...files import as_json


@dataclass
class Source:
    path: Path
    warnings: list[str] = field(default_factory=list)

    def beside(self, name: str) -> Path:
        return self.path.parent / Path(name).expanduser()

    def warn(self, place: str, doubt: str) -> None:
        self.warnings.append(f"{self.path}, {place}: {doubt}")


@contextmanager
def at(place: str) -> Iterator[None]:
    """Raise a ValueError or InputError from the block as an InputError that starts with the place."""
    try:
        yield
    except (InputError, ValueError) as fault:
        raise InputError(f"{place}: {fault}") from None


def text(value: Any) -> str:
    if isinstance(value, dict):
        raise ValueError("this should be text. If it has a colon, put it in quotes.")
    if not isinstance(value, str) or not value.strip():
        raise ValueError("this should be text that is not blank.")
    return str(value)


Text = Annotated[str, BeforeValidator(text)]
FreeForm = Annotated[Json, BeforeValidator(as_json)]
