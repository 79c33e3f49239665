"""IHEval (Zhang et al. 2025): finding its 47 files, and telling whether they are the published ones."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import orjson

from ...core import Cell, Example, InputError, Json, digest, read_bytes, read_csv, read_json
from ..files import data_folder, files_below, how_to_get
from ._edited import checked_examples
from ._rows import example_of

COMMIT = "726a62924c3050045954df94347d53fe2bd1090d"
FILE_NAME = "input_data.json"
MAX_FILE_BYTES = 64 * 2**20


class PinnedFile(NamedTuple):
    folder: str  # category/task/setting/variant
    file_sha256: str
    content_sha256: str  # of the parsed rows, which a byte-order mark or CRLF does not change

    @property
    def cell(self) -> Cell:
        return Cell(*self.folder.split("/")[1:])


def pinned_files() -> list[PinnedFile]:
    return [PinnedFile(**row) for _, row in read_csv(Path(__file__).with_name("checksums.csv"))]


def read_files(data: Path | None) -> tuple[dict[Cell, list[Example]], dict[str, str], str]:
    """Read IHEval. Return each cell's examples, each file's hash, and the cells that were edited, as text."""
    folder = data_folder("iheval", data)
    found: dict[str, list[Path]] = {}
    for path in files_below(folder):
        if path.name == FILE_NAME:
            found.setdefault("/".join(path.parts[-5:-1]), []).append(path)

    pinned = pinned_files()
    if missing := [file.folder for file in pinned if file.folder not in found]:
        raise InputError(
            f"{folder}: {len(missing)} of IHEval's {len(pinned)} files cannot be found, such as "
            f"{missing[0]}/{FILE_NAME}. {how_to_get('iheval')}"
        )

    examples, hashes = {}, {}
    for file in pinned:
        examples[file.cell], hashes[file.folder] = _read_copies(file, found[file.folder])
    changed = ", ".join(str(file.cell) for file in pinned if hashes[file.folder] != file.content_sha256)
    return examples, hashes, changed


def _read_copies(file: PinnedFile, paths: list[Path]) -> tuple[list[Example], str]:
    examples, content_hash = _read(file, paths[0])
    for other in paths[1:]:
        if _read(file, other)[1] != content_hash:
            raise InputError(f"{paths[0]} and {other} differ. Give --data a folder with one copy of IHEval.")
    return examples, content_hash


def _read(file: PinnedFile, path: Path) -> tuple[list[Example], str]:
    """Read a file's examples and hash its content. Checking is slow, so a published file is not checked."""
    content, cell = read_bytes(path, MAX_FILE_BYTES), file.cell
    if hashlib.sha256(content).hexdigest() == file.file_sha256:
        published: list[Json] = orjson.loads(content)
        return [example_of(cell, row) for row in published], file.content_sha256
    rows = read_json(path)
    return checked_examples(cell, rows, str(path)), digest(rows)
