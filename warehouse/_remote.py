"""How DuckDB reads a store on S3: through fsspec, as its own S3 extension would have to be downloaded."""

from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Any

from fsspec import AbstractFileSystem

from ..store import Store

REMOTE_ROOT = "heedbench://"


class RemoteFiles(AbstractFileSystem):
    """The store's files by their paths within it, so that no character of its address can act as a glob."""

    protocol = "heedbench"
    cachable = False

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._sizes: dict[str, int] = {}  # from listings; saves a request for each file

    def glob(self, path: str, maxdepth: int | None = None, **kwargs: Any) -> list[str]:
        pattern = path.removeprefix(REMOTE_ROOT)
        folder = pattern.partition("*")[0].rpartition("/")[0]
        listing = self._store.fs.find(f"{self._store.root}/{folder}", detail=True)
        sizes = {name.removeprefix(f"{self._store.root}/"): info["size"] for name, info in listing.items()}
        self._sizes.update(sizes)
        return sorted(name for name in sizes if fnmatchcase(name, pattern))

    def info(self, path: str, **kwargs: Any) -> dict[str, Any]:
        name = path.removeprefix(REMOTE_ROOT)
        return {"name": name, "type": "file", "size": self._sizes[name]}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)  # stored files never change

    def _open(self, path: str, *args: Any, **kwargs: Any) -> Any:
        name = path.removeprefix(REMOTE_ROOT)
        return self._store.fs.open(f"{self._store.root}/{name}", size=self._sizes[name], cache_type="none")
