"""From a suite's name, or a user's file, to the suite."""

from collections.abc import Callable
from pathlib import Path

from ..core import InputError, Suite, suggestion
from ._authority import SUFFIX, with_authority
from ._iheval import load_iheval

NAMED: dict[str, Callable[[Path | None], Suite]] = {"iheval": load_iheval}


def load_suite(name: str, data: Path | None = None, *, authority: bool = False) -> Suite:
    plain_name = name.removesuffix(SUFFIX)
    if plain_name not in NAMED:
        raise InputError(f"There is no suite {name!r}.{suggestion(plain_name, NAMED)}")
    suite = NAMED[plain_name](data)
    return with_authority(suite) if authority or name != plain_name else suite
