"""Where suites' data lies: in the package, in the cache, or below a folder that the user names."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from ...core import InputError, cache_folder


def packaged_yaml(beside: str, name: str) -> Any:
    """Read `data/NAME.yaml` from the folder of the module whose `__file__` is `beside`."""
    return yaml.load(Path(beside).with_name("data").joinpath(f"{name}.yaml").read_bytes(), yaml.CSafeLoader)


def pulled_folder(suite: str) -> Path:
    return cache_folder() / "data" / suite


def how_to_get(suite: str) -> str:
    return f"Run `heedbench data pull {suite}`, or name the folder that holds it with --data."


def data_folder(suite: str, given: Path | None) -> Path:
    folder = pulled_folder(suite) if given is None else given.expanduser().absolute()
    if folder.is_dir():
        return folder
    if given is None:
        raise InputError(f"The data of {suite} has not been downloaded. {how_to_get(suite)}")
    raise InputError(f"{given}: there is no such folder. --data names the folder that holds {suite}'s data.")


def files_below(folder: Path) -> Iterator[Path]:
    """Yield every file below the folder, in a fixed order.

    Links are followed, since large data is often linked in, but no folder is visited twice.
    """
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from (Path(parent, name) for name in sorted(names))
