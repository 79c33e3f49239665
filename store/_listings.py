"""Listing every file below a folder. Each query lists the store, so this has to be quick."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple
from xml.etree import ElementTree

from ..core import Json


class FileInfo(NamedTuple):
    size: int
    version: str  # changes when the file is written again


def files_on_disk(folder: str) -> Iterator[tuple[str, FileInfo]]:
    """fsspec takes five times as long."""
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from files_on_disk(entry.path)
            else:
                with suppress(FileNotFoundError):  # another writer's unfinished file has just been renamed
                    status = entry.stat()
                    yield entry.path, FileInfo(status.st_size, str(status.st_mtime_ns))


def files_on_s3(fs: Any, folder: str) -> Iterator[tuple[str, FileInfo]]:
    fs.connect().meta.events.register("before-parse.s3.ListObjectsV2", _read_files, unique_id=__name__)
    parent, _, name = folder.rstrip("/").rpartition("/")
    # By a prefix, since an empty folder would cost two more requests.
    for path, info in fs.find(parent, prefix=f"{name}/", detail=True).items():
        yield path, FileInfo(info["size"], info.get("ETag", ""))


def _read_files(response_dict: Json, customized_response_dict: Json, **_: object) -> None:
    """Take the files out of a page before botocore reads the rest. It is several times slower at them."""
    with suppress(ElementTree.ParseError, KeyError, ValueError):  # an unusual page is left to botocore
        page = ElementTree.fromstring(response_dict["body"])
        if files := [_file(entry) for entry in page if entry.tag.endswith("Contents")]:
            page[:] = [entry for entry in page if not entry.tag.endswith("Contents")]
            response_dict["body"], customized_response_dict["Contents"] = ElementTree.tostring(page), files


def _file(entry: ElementTree.Element) -> Json:
    fields = {field.tag.rpartition("}")[2]: field.text or "" for field in entry}
    texts = {name: fields[name] for name in ("Key", "ETag", "StorageClass") if name in fields}
    return texts | {
        "Size": int(fields["Size"]),
        "LastModified": datetime.fromisoformat(fields["LastModified"]),
    }
