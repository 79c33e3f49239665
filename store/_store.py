"""Reading and writing whole files, by the same calls in a local folder and on S3."""

import json
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from ..core import HeedbenchError, InputError, store_location, write_whole
from . import paths
from ._listings import FileInfo, files_on_disk, files_on_s3

FORMAT_VERSION = 3
OUTAGE_SECONDS = 300  # how long an object store may be away before the work fails
_FORMAT = json.dumps({"format": FORMAT_VERSION}).encode()

T = TypeVar("T")


class StoreError(HeedbenchError):
    """The store could not be read or written."""


class DamagedFile(StoreError):
    """A file is missing, or is not whole."""


class Store:
    """A store's files, by paths relative to its root. `open_store` gives one that is known to be sound."""

    def __init__(self, location: str | Path, patience: float = OUTAGE_SECONDS) -> None:
        self.url = store_location(str(location).removeprefix("file://"), Path.cwd()).rstrip("/")
        self.is_local = "://" not in self.url
        self._patience = 0 if self.is_local else patience
        if self.is_local:
            self.fs, self.root = fsspec.filesystem("file"), self.url
        elif self.url.startswith("s3://"):
            # The listing cache would hide other writers' files.
            self.fs, self.root = fsspec.url_to_fs(self.url, use_listings_cache=False)
            self.fs.retries = 1  # one layer retries, and it is ours
        else:
            raise InputError(f"The store {self.url} should be a folder or an s3:// address.")

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.url,)

    def exists(self, path: str) -> bool:
        return self.size(path) is not None

    def files(self, folder: str) -> list[str]:
        """The paths of the Parquet files directly in a folder, in order. Empty if there is no such folder."""
        try:
            found = self._attempt(lambda: self.fs.ls(f"{self.root}/{folder}", detail=False))
        except FileNotFoundError:
            return []
        names = (path.rpartition("/")[2] for path in found)
        return sorted(f"{folder}/{name}" for name in names if name.endswith(".parquet") and name[0] != ".")

    def listing(self, folder: str) -> dict[str, FileInfo]:
        """Every file below a folder, by its path."""
        start, below = f"{self.root}/{folder}", len(self.root) + 1
        files = files_on_disk if self.is_local else partial(files_on_s3, self.fs)
        return self._attempt(lambda: {path[below:]: info for path, info in files(start)})

    def size(self, path: str) -> int | None:
        try:
            return self._attempt(lambda: self.fs.info(f"{self.root}/{path}"))["size"]
        except FileNotFoundError:
            return None

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            self._attempt(lambda: self.fs.rm_file(f"{self.root}/{path}"))

    def read_bytes(self, path: str) -> bytes:
        return self._attempt(lambda: self.fs.cat_file(f"{self.root}/{path}"))

    def write_bytes(self, path: str, content: bytes) -> None:
        """Write a file, so that readers see all of it or none of it."""
        target = f"{self.root}/{path}"
        write = write_whole if self.is_local else self.fs.pipe_file
        self._attempt(lambda: write(target, content))

    def read(self, files: Sequence[str], schema: pa.Schema, columns: list[str] | None = None) -> pa.Table:
        """The rows of all these files, in order. A column that an older file lacks is NULL."""
        # `schema.empty_table()` would import pandas, before a run has started its Prefect server.
        empty = pa.Table.from_batches([], schema).select(columns or schema.names)

        def read_one(path: str) -> pa.Table:
            with self.parquet_file(path) as file:
                table = file.read(empty.column_names, use_threads=False)
                return pa.concat_tables([empty, table], promote_options="default")

        with ThreadPoolExecutor(1 if self.is_local else 16) as pool:
            return pa.concat_tables([empty, *pool.map(read_one, files)])

    @contextmanager
    def parquet_file(self, path: str) -> Iterator[pq.ParquetFile]:
        """Open a Parquet file. Raises DamagedFile if it cannot be read, now or within the block."""
        try:
            yield pq.ParquetFile(pa.BufferReader(self.read_bytes(path)), page_checksum_verification=True)
        except FileNotFoundError:
            raise DamagedFile(f"{self.url}/{path} is missing.") from None
        except (pa.ArrowException, OSError):
            raise DamagedFile(f"{self.url}/{path} is damaged.") from None

    def write(self, path: str, table: pa.Table) -> None:
        self.write_bytes(path, parquet_bytes(table))

    def _attempt(self, action: Callable[[], T]) -> T:
        retrying = Retrying(
            retry=retry_if_exception(_may_pass),
            stop=stop_after_delay(self._patience),
            wait=wait_exponential(0.5, max=4),
            reraise=True,
        )
        try:
            return retrying(action)
        except FileNotFoundError:
            raise
        except Exception as error:  # botocore's errors share no base with OSError
            raise StoreError(f"The store {self.url} cannot be used: {error}") from None


def open_store(location: str | Path, *, create: bool = False) -> Store:
    """Open a store, and check that it can be reached and that this release reads its format.

    `create` is for writers. It also marks an older store as being of today's format, which is the whole
    migration: no file is rewritten, since readers fill the columns that older files lack.
    """
    store = Store(location, patience=0)
    try:
        if create and not store.exists(paths.FORMAT):
            store.write_bytes(paths.FORMAT, _FORMAT)
        version = int(json.loads(store.read_bytes(paths.FORMAT))["format"])
        if create and version < FORMAT_VERSION:
            store.write_bytes(paths.FORMAT, _FORMAT)
    except FileNotFoundError:
        advice = "Create its bucket first." if create else "`heedbench run` makes one; --store names another."
        raise InputError(f"There is no store at {store.url}. {advice}") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{store.url}/{paths.FORMAT} does not give a heedbench format version.") from None
    except StoreError as error:
        raise InputError(str(error)) from None
    if version > FORMAT_VERSION:
        raise InputError(
            f"The store {store.url} has format version {version}, from a newer release. "
            f"This release reads version {FORMAT_VERSION}: upgrade heedbench."
        )
    return Store(location)


def parquet_bytes(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def _may_pass(error: BaseException) -> bool:
    return isinstance(error, Exception) and not isinstance(error, FileNotFoundError | PermissionError)
