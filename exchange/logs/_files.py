"""Finding the log files that paths, folders and globs name, on disk or S3."""

import glob
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fsspec

from ...core import InputError, Json

_BUFFER_BYTES = 2**20
_LOG_NAME = re.compile(r"\.(jsonl?|ndjson|parquet|log)\b|\.gz$", re.IGNORECASE)


@dataclass(frozen=True)
class LogFile:
    url: str  # an absolute path, or an s3:// address
    version: str  # changes when the file is written again
    start: int = 0  # how many of its records an earlier audit has read
    stop: int | None = None

    @property
    def name(self) -> str:
        return self.url.removeprefix(f"{Path.cwd()}/")

    def open(self) -> Any:
        if "://" not in self.url:
            return Path(self.url).open("rb", _BUFFER_BYTES)
        # fsspec's own `readline` is slow, and takes no limit on a line's length.
        return io.BufferedReader(_file_system(self.url).open(self.url, "rb"), _BUFFER_BYTES)


def find_log_files(
    locations: Sequence[str], ours: Sequence[str] = (), *, may_be_empty: bool = False
) -> tuple[list[LogFile], list[str]]:
    """Return the log files, each once, and the names of a folder's files that do not look like logs.

    `ours` are files and folders that heedbench writes, which a folder or a glob does not take in.
    """
    files: dict[str, LogFile] = {}
    others: list[str] = []
    for location in locations:
        with reaching(location):
            found = list(_files_at(location, ours, others))
        if not (found or may_be_empty):
            raise InputError(
                f"{location}: there is no such file, and no JSON, JSON Lines or Parquet file in such a place."
            )
        files |= {file.url: file for file in found}
    return list(files.values()), others


@contextmanager
def reaching(location: str) -> Iterator[None]:
    """Stop the audit with an InputError if a disk or server fails, which says nothing about the records."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # botocore's errors share no base with OSError
        cause = (isinstance(error, OSError) and error.strerror) or error
        raise InputError(f"{location} cannot be read: {cause}.") from None


def _file_system(location: str) -> Any:
    if location.startswith("s3://"):
        return fsspec.filesystem("s3", use_listings_cache=False)  # the cache would hide new files
    if "://" in location:
        raise InputError(f"{location}: logs should be on disk, or at an s3:// address.")
    return fsspec.filesystem("file")


def _files_at(location: str, ours: Sequence[str], others: list[str]) -> Iterator[LogFile]:
    location = location.removeprefix("file://")
    fs, is_remote = _file_system(location), "://" in location
    scheme = "s3://" if is_remote else ""
    path = location if is_remote else str(Path(location).expanduser().resolve())
    if fs.isfile(path):
        yield _log_file(path, fs.info(path))
        return
    matches = fs.glob(path) if glob.has_magic(location) and not fs.isdir(path) else [path]
    for match in sorted(matches):
        root = match.removeprefix(scheme).rstrip("/")
        for name, info in sorted(fs.find(root, detail=True).items()):
            file, below = _log_file(scheme + name, info), name.removeprefix(root)
            is_ours = any(f"{file.url}/".startswith(f"{own}/") for own in ours)
            if is_ours or "/." in below or not info["size"]:
                continue
            if not below or _LOG_NAME.search(name.rpartition("/")[2]):
                yield file
            else:
                others.append(file.name)


def _log_file(url: str, info: Json) -> LogFile:
    return LogFile(url, f"{info['size']} {info.get('ETag') or info.get('mtime')}")
