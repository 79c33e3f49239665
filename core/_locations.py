"""Where the files and stores that users name are."""

import re
from pathlib import Path

_SUITE_FILE = re.compile(r"(.*\.(?:ya?ml|jsonl?|parquet|py))(?:\+([^/]+))?", re.IGNORECASE | re.DOTALL)


def suite_file(suite: str) -> tuple[Path, str | None] | None:
    """Split a name such as `bot.yaml+authority` into the file and any arm. None if it names no file."""
    found = _SUITE_FILE.fullmatch(suite)
    return found and (Path(found[1]).expanduser(), found[2])


def path_from(folder: Path, path: str) -> str:
    return str(folder / Path(path).expanduser())


def store_location(store: str, folder: Path) -> str:
    """Resolve a store's path against the folder. A URL stays as it is."""
    return store if "://" in store else path_from(folder, store)
