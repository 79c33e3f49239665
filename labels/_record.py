"""The store's labels. Each change is a new file, under the result in which it was made."""

import logging
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

import pyarrow as pa

from ..core import Json
from ..store import DamagedFile, Store, paths, schemas, writing_to
from ..store.paths import run_of_result

LABELS = ("kept", "broken", "unsure")
WITHDRAWN = "withdrawn"


class Key(NamedTuple):
    """The conversation and the judged statement that a label belongs to."""

    conversation: str  # its hash
    statement: str


class Label(NamedTuple):
    value: str
    drawn_in: str | None  # the result from which it was drawn at random; None if someone picked it


@dataclass
class Labels:
    given: dict[Key, Label] = field(default_factory=dict)  # the oldest first
    exported: set[tuple[str, Key]] = field(default_factory=set)  # drawn for a sheet, by result


def write_labels(store: Store, result_id: str, changes: Iterable[tuple[Key, str | None, bool]]) -> None:
    """Store changes to the labels, in one new file.

    Each change is a key, a label, and whether it was drawn. The label is None if it only goes into a sheet.
    """
    rows = [key._asdict() | {"label": label, "drawn": drawn} for key, label, drawn in changes]
    with writing_to(store.url):
        if not store.exists(paths.run(run_of_result(result_id))):
            raise DamagedFile(f"The result {result_id} is no longer in the store.")
        # Later than all the others, even if this machine's clock is behind.
        moment = max([time.time_ns(), *(_moment(path) + 1 for path in _files(store))])
        store.write(paths.labels(result_id, moment), pa.Table.from_pylist(rows, schemas.LABELS))


def read_labels(store: Store) -> Labels:
    """The store's labels. A later one replaces an earlier one, and stays drawn if the earlier one was."""
    labels, files = Labels(), _files(store)
    with ThreadPoolExecutor(1 if store.is_local else 16) as pool:
        contents = list(pool.map(partial(_rows_if_sound, store), files))
    for path, rows in zip(files, contents, strict=True):
        result_id = str(paths.result_of(path))
        for row in rows:
            key = Key(row["conversation"], row["statement"])
            if row["label"] is None:
                labels.exported.add((result_id, key))
                continue
            earlier = labels.given.pop(key, Label("", None))
            if row["label"] != WITHDRAWN:
                drawn_in = earlier.drawn_in or (result_id if row["drawn"] else None)
                labels.given[key] = Label(row["label"], drawn_in)
    return labels


def _files(store: Store) -> list[str]:
    return sorted(filter(paths.run_of, store.files(paths.LABELS)), key=_moment)


def _moment(path: str) -> int:
    return int(path.removesuffix(".parquet").rpartition("-")[2])


def _rows_if_sound(store: Store, path: str) -> list[Json]:
    try:
        return _rows(store.url, path)
    except DamagedFile as damage:
        logging.getLogger("heedbench").warning(f"{damage} Its labels are left out until it is restored.")
        return []


@lru_cache(maxsize=10_000)  # stored files never change
def _rows(location: str, path: str) -> list[Json]:
    return Store(location).read([path], schemas.LABELS).to_pylist()
