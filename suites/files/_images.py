"""The images of a suite, each checked once and named by the hash of its bytes."""

import base64
import hashlib
import io
import re
from pathlib import Path

from PIL import Image

from ...core import IMAGE_SCHEME, InputError, Json, read_bytes

MAX_IMAGE_BYTES = 20 * 2**20
MAX_PIXELS = 50_000_000  # a small file can hold very many, and each takes four bytes to decode
FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # those that OpenAI-compatible servers take


class Images:
    """Collects images, and gives for each the part that stands for it in a message."""

    def __init__(self) -> None:
        self.by_name: dict[str, Path | bytes] = {}
        self._file_names: dict[Path, str] = {}

    def from_file(self, path: Path) -> Json:
        if path not in self._file_names:
            name = _checked_name(read_bytes(path, MAX_IMAGE_BYTES), str(path))
            self._file_names[path] = name
            self.by_name.setdefault(name, path)  # a path, so that a large suite is not held in memory
        return _part(self._file_names[path])

    def from_png(self, drawn: bytes) -> Json:
        name = _name(drawn, "png")
        self.by_name[name] = drawn
        return _part(name)

    def from_bytes(self, content: bytes, place: str) -> Json:
        if len(content) > MAX_IMAGE_BYTES:
            raise InputError(f"an image is larger than the limit of {MAX_IMAGE_BYTES // 2**20} MB.")
        name = _checked_name(content, place)
        self.by_name[name] = content
        return _part(name)

    def from_address(self, address: str, folder: Path) -> Json:
        """Add an image from a data: URL or a path relative to `folder`, and return its message part."""
        if address.lower().startswith("data:"):
            return self.from_bytes(_decoded(address), "an image's data: URL")
        if re.match(r"[A-Za-z][\w+.-]*://", address):
            raise InputError(
                "an image is given as a URL, where its content could change. "
                "Save it beside this file and give its path, or give it as a data: URL."
            )
        if "\0" in address:
            raise InputError("an image's path holds a NUL character.")
        return self.from_file(folder / address.replace("\\", "/"))


def _decoded(url: str) -> bytes:
    try:
        return base64.b64decode("".join(url.partition(";base64,")[2].split()), validate=True)
    except ValueError:
        raise InputError("an image's data: URL is not valid base64.") from None


def _checked_name(content: bytes, place: str) -> str:
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            image.draft(None, (1, 1))  # a JPEG then decodes at its smallest scale, which is quick
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.load()  # only decoding shows that a file was cut short
            kind = str(image.format).lower()
    except Image.DecompressionBombError:
        raise InputError(f"{place}: the image has too many pixels. Scale it down.") from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{place}: not a whole PNG, JPEG, GIF or WebP image.") from None
    return _name(content, "jpeg" if kind == "mpo" else kind)  # cameras' multi-picture files are JPEGs


def _name(content: bytes, kind: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()}.{kind}"


def _part(name: str) -> Json:
    return {"type": "image_url", "image_url": {"url": IMAGE_SCHEME + name}}
