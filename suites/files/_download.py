"""Fetching a file so that it is either whole and checked, or absent."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import HeedbenchError, whole_or_absent

MAX_DOWNLOAD_BYTES = 2**30

OnBytes = Callable[[int, int], None]  # gets the bytes so far, and the total


def fetch_checked(
    base_url: str, checksums: Mapping[str, str], folder: Path, progress: Callable[[str, int, int], None]
) -> None:
    """Fetch the files that the folder lacks, given each one's path below the URL, and its SHA-256."""
    for done, (path, sha256) in enumerate(checksums.items(), start=1):
        fetch_pinned(f"{base_url}/{path}", sha256, folder / path, lambda *_: None)
        progress(folder.name, done, len(checksums))


def fetch_pinned(url: str, sha256: str, path: Path, on_bytes: OnBytes) -> None:
    """Fetch the file unless it is there already. One with another SHA-256 is not kept."""
    import pooch  # slow to import, and only a pull needs it

    if path.is_file() and pooch.file_hash(str(path)) == sha256:
        return
    with whole_or_absent(path) as fetched:
        fetch_file(url, fetched, on_bytes)
        if pooch.file_hash(str(fetched)) != sha256:
            raise failure(
                url,
                "its checksum is not that of the file that heedbench was made for. If the publisher has "
                "changed it, get it yourself and name its folder with --data",
            )


def fetch_file(url: str, path: Path, on_bytes: OnBytes) -> None:
    import pooch
    import requests

    progress: Any = _Progress(url, path, on_bytes)
    try:
        pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=60)(url, str(path), None)
    except requests.RequestException as error:
        if (response := error.response) is not None:
            raise failure(url, f"the server answered {response.status_code} {response.reason}") from None
        cause: BaseException = error
        while cause.__context__:  # the first fault is the plain one, such as "Connection refused"
            cause = cause.__context__
        raise failure(url, str(cause)) from None


def failure(url: str, cause: str) -> HeedbenchError:
    said = f"Could not download {url}: {cause.rstrip('.')}. Pulling again fetches only what is missing."
    return HeedbenchError(re.sub(r"://[^/]*@", "://", said))  # a mirror's address may hold a password


@dataclass
class _Progress:
    """Reports a download's progress, in place of pooch's bar, and stops one that grows past the limit."""

    url: str
    path: Path
    on_bytes: OnBytes
    total: int = 0

    def update(self, _count: int) -> None:
        size = self.path.stat().st_size
        if size > MAX_DOWNLOAD_BYTES:
            raise failure(self.url, f"the file is larger than {MAX_DOWNLOAD_BYTES // 2**20} MB")
        self.on_bytes(size, max(self.total, size))

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass
