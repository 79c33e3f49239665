"""NLTK's English part-of-speech tagger. Its model is in no package, so it comes with IFBench's data.

A checker is given no folder, and scoring downloads nothing: the model is kept in a fixed place in the cache.
"""

import hashlib
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import orjson

from ....core import InputError, cache_folder, write_whole

_MODEL = "averaged_perceptron_tagger_eng"
TAGGER_ARCHIVE = f"{_MODEL}.zip"
# In the order in which NLTK takes them. The archive has no checksum, since it may have been packed again.
_CHECKSUMS = {
    "weights": "789e8e35f6fac656d9b7eccea29ba4e8a137cbb5b525dd31f39e4291a9e80832",
    "tagdict": "4c713731cb06727736962bc8cd94ad919217a040e76691059af99bc0c2c9c246",
    "classes": "d152ffa69d45b8357276341a3d592c6c025911d52ec0d9068d4f382560dd48b6",
}
_MOST_BYTES = 2**23  # of one file
_DECIDING_TOKENS = 3  # the tagger looks two tokens ahead


def install_tagger(archive: Path) -> None:
    """Check the archive, and copy it to the cache unless the model is there."""
    _read_model(archive)
    if has_tagger():
        return
    installed = _installed()
    try:
        write_whole(installed, archive.read_bytes())
    except OSError as error:
        raise InputError(
            f"Could not write {installed}: {error.strerror}. Set HEEDBENCH_CACHE to another folder."
        ) from None


def has_tagger() -> bool:
    try:
        _read_model(_installed())
    except InputError:
        return False
    return True


def require_tagger() -> None:
    _checked_model(_installed())


def first_tag(tokens: list[str]) -> str:
    return _tagger(_installed()).tag(tokens[:_DECIDING_TOKENS])[0][1]


def _installed() -> Path:
    return cache_folder() / "models" / TAGGER_ARCHIVE


@cache
def _tagger(archive: Path) -> Any:
    from nltk.tag.perceptron import PerceptronTagger

    tagger = PerceptronTagger(load=False)
    tagger.decode_json_params(map(orjson.loads, _checked_model(archive)))
    return tagger


@cache
def _checked_model(archive: Path) -> list[bytes]:
    try:
        return _read_model(archive)
    except InputError:
        raise InputError(
            "words:start_verb needs NLTK's tagger, which is not in this machine's cache. "
            "Run `heedbench data pull ifbench`."
        ) from None


def _read_model(archive: Path) -> list[bytes]:
    files = []
    try:
        with zipfile.ZipFile(archive) as packed:
            for name in _CHECKSUMS:
                with packed.open(f"{_MODEL}/{_MODEL}.{name}.json") as file:
                    files.append(file.read(_MOST_BYTES))
    except (OSError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{archive}: not a whole archive of NLTK's English tagger.") from None
    if [hashlib.sha256(file).hexdigest() for file in files] != list(_CHECKSUMS.values()):
        raise InputError(f"{archive}: its files' checksums are not those of NLTK's English tagger.")
    return files
