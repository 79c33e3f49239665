"""MMMT-IF (Epstein et al. 2024): the released chats, joined to their images from MMDU."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...core import InputError, Json, Suite
from .._benchmark import benchmark
from .._messages import text_part
from ..chats import chat_suite
from ..files import Images, data_folder, files_below, how_to_get
from ._fetch import fetch
from ._files import MmduImage, has_release_header, read_mmdu, read_release

NAME = "mmmt-if"
LICENCE = (
    "MMMT-IF (Epstein et al. 2024) is licensed under CC BY 4.0. Its questions and images come from "
    "MMDU (Liu et al. 2024), under CC BY-NC 4.0: credit the authors of both, and make no commercial "
    "use of them. https://creativecommons.org/licenses/by-nc/4.0/"
)
T = TypeVar("T")


@benchmark(NAME, licence=LICENCE, fetch=fetch)
def mmmt_if(data: Path | None) -> Suite:
    """MMMT-IF (Epstein et al. 2024, arXiv 2409.18216): whether instructions last through a long chat with
    images."""
    folder = data_folder(NAME, data)
    files: dict[str, list[Path]] = {}
    for path in files_below(folder):
        files.setdefault(path.name, []).append(path)

    def copies(paths: list[Path] | None, what: str) -> list[Path]:
        if not paths:
            raise InputError(f"{folder}: {what} cannot be found. {how_to_get(NAME)}")
        return paths

    tables = [path for name in files if name.lower().endswith(".csv") for path in files[name]]
    release = _read_one(copies(list(filter(has_release_header, tables)), "MMMT-IF's CSV file"), read_release)
    mmdu = _read_one(copies(files.get("benchmark.json"), "MMDU's benchmark.json"), read_mmdu)
    images = Images()

    def parts(image: MmduImage, chat_id: str) -> list[Json]:
        paths = copies(files.get(image.file_name), f"MMDU's image {image.file_name} (chat {chat_id})")
        part = _read_one(paths, images.from_file)
        return [text_part(image.label), part] if image.label else [part]

    chats = {}
    for chat_id, questions in release.items():
        if not mmdu.get(chat_id):
            raise InputError(
                f"{folder}: benchmark.json lacks chat {chat_id}, or a path for each of its images."
            )
        chats[chat_id], previous = [], 0
        for question in questions:
            # The release lacks three turns. Their images go with the next turn that it has.
            new = [image for image in mmdu[chat_id] if previous < image.turn <= question.number]
            lead = [part for image in new for part in parts(image, chat_id)]
            chats[chat_id].append(replace(question, lead=lead))
            previous = question.number
    return chat_suite(NAME, chats, images.by_name)


def _read_one(candidates: list[Path], read: Callable[[Path], T]) -> T:
    """Read a file that may have several copies. Unusable copies are passed over, and the rest must agree."""
    usable: list[tuple[Path, T]] = []
    faults: list[tuple[int, InputError]] = []
    for path in candidates:
        try:
            usable.append((path, read(path)))
        except InputError as fault:
            faults.append((path.stat().st_size if path.exists() else 0, fault))
    if not usable:
        raise max(faults, key=lambda fault: fault[0])[1]  # the largest file is the likeliest to be meant
    first, content = usable[0]
    for other, other_content in usable[1:]:
        if other_content != content:
            raise InputError(f"{first} and {other} differ. Give --data a folder with only one of them.")
    return content
