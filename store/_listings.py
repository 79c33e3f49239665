"""Listing every file below a folder. Each query lists the store, so this has to be quick."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple


class FileInfo(NamedTuple):
    size: int
    version: str  # changes when the file is written again


def files_on_disk(folder: str) -> Iterator[tuple[str, FileInfo]]:
    """Yield each file below a local folder. It uses `os.scandir`, as fsspec takes five times as long."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from files_on_disk(entry.path)
            else:
                with suppress(FileNotFoundError):  # another writer's unfinished file has just been renamed
                    status = entry.stat()
                    yield entry.path, FileInfo(status.st_size, str(status.st_mtime_ns))


def files_on_s3(fs: Any, folder: str) -> Iterator[tuple[str, FileInfo]]:
    parent, _, name = folder.rstrip("/").rpartition("/")
    # By a prefix, since an empty folder would cost two more requests.
    for path, info in fs.find(parent, prefix=f"{name}/", detail=True).items():
        yield path, FileInfo(info["size"], info.get("ETag", ""))
