"""How DuckDB reads a store on S3: through fsspec, as its own S3 extension would have to be downloaded."""

from datetime import UTC, datetime
from typing import Any

from fsspec import AbstractFileSystem

from ..store import Files, Store

REMOTE_ROOT = "heedbench://"


class RemoteFiles(AbstractFileSystem):
    """The store's files by their paths within it, so that no character of its address can act as a glob."""

    protocol = "heedbench"
    cachable = False

    def __init__(self, store: Store, files: Files) -> None:
        """`files` is the store's listing, which saves a request for each file's size."""
        super().__init__()
        self._store = store
        self._sizes = {path: info.size for path, info in files.items()}

    def glob(self, path: str, maxdepth: int | None = None, **kwargs: Any) -> list[str]:
        return [path]

    def info(self, path: str, **kwargs: Any) -> dict[str, Any]:
        name = path.removeprefix(REMOTE_ROOT)
        if name not in self._sizes:  # a mart that was made after the listing
            self._sizes[name] = self._store.size(name) or 0
        return {"name": name, "type": "file", "size": self._sizes[name]}

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(0, UTC)  # stored files never change

    def _open(self, path: str, *args: Any, **kwargs: Any) -> Any:
        name = path.removeprefix(REMOTE_ROOT)
        return self._store.fs.open(
            f"{self._store.root}/{name}", size=self.info(path)["size"], cache_type="none"
        )
