"""Fetching one file so that it is either whole and checked, or absent."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx

from ..core import HeedbenchError

MAX_DOWNLOAD_BYTES = 2**30


def has_hash(path: Path, sha256: str | None) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def new_client() -> httpx.Client:
    return httpx.Client(follow_redirects=True, timeout=60)


def download(client: httpx.Client, url: str, path: Path, on_bytes: Callable[[int, int], None]) -> str:
    """Writes the URL's content to the path, and returns its SHA-256."""
    sha256 = hashlib.sha256()
    try:
        with client.stream("GET", url) as response, path.open("wb") as file:
            if response.status_code != httpx.codes.OK:
                raise failure(url, f"the server answered {response.status_code} {response.reason_phrase}")
            total = int(response.headers.get("content-length", 0))
            for chunk in response.iter_bytes():
                file.write(chunk)
                sha256.update(chunk)
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise failure(url, f"the file is larger than {MAX_DOWNLOAD_BYTES // 2**20} MB")
                on_bytes(file.tell(), max(total, file.tell()))
    except httpx.HTTPError as error:
        raise failure(url, str(error) or type(error).__name__) from None
    return sha256.hexdigest()


def failure(url: str, cause: str) -> HeedbenchError:
    shown = httpx.URL(url).copy_with(userinfo=b"")  # a mirror's address may hold a password
    return HeedbenchError(
        f"Could not download {shown}: {cause.rstrip('.')}. Pulling again fetches only what is missing."
    )
