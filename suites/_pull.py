"""Downloading the published benchmarks into the cache."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic import HttpUrl, ValidationError

from ..core import HeedbenchError, InputError, suggestion
from ._folders import pulled_folder

LICENCES = {
    "iheval": (
        "IHEval (Zhang et al. 2025) is licensed under CC BY-NC-ND 4.0: credit its authors, make no "
        "commercial use of it, and share no adapted copies. "
        "https://creativecommons.org/licenses/by-nc-nd/4.0/"
    ),
    "mmmt-if": (
        "MMMT-IF (Epstein et al. 2024) is licensed under CC BY 4.0. Its questions and images come from "
        "MMDU (Liu et al. 2024), under CC BY-NC 4.0: credit the authors of both, and make no commercial "
        "use of them. https://creativecommons.org/licenses/by-nc/4.0/"
    ),
}


class Pulled(NamedTuple):
    folder: Path
    licence: str


def pull(
    name: str, *, source: str | None = None, progress: Callable[[str, int, int], None] | None = None
) -> Pulled:
    """Fetches what the cache lacks of a benchmark, from its publishers or from the mirror at `source`.

    `progress` is told what is being fetched, how much is done and of how much: files or bytes.
    """
    from ._fetch import fetch_iheval, fetch_mmmt_if  # httpx is slow to import

    if name not in LICENCES:
        raise InputError(f"There is no data called {name!r} to pull.{suggestion(name, LICENCES)}")
    try:
        mirror = None if source is None else str(HttpUrl(source)).rstrip("/")
    except ValidationError:
        raise InputError("A mirror's address should look like https://mirror.example/iheval.") from None
    folder = pulled_folder(name)
    try:
        (fetch_iheval if name == "iheval" else fetch_mmmt_if)(folder, mirror, progress or (lambda *_: None))
    except OSError as error:
        raise HeedbenchError(f"Could not write to {folder}: {error.strerror}.") from None
    return Pulled(folder, LICENCES[name])
