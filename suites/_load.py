"""From a suite's name, or a user's file, to the suite."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from ..core import InputError, Suite, names_a_file, suggestion
from ._authority import SUFFIX, with_authority
from ._built_in_chats import load_chats, load_image_chats
from ._hierarchy import load_hierarchy
from ._iheval import load_iheval
from ._mmmt import load_mmmt_if
from ._own_chats import load_own_chats
from ._own_prompt import load_own_prompt

# Each takes the folder of --data, which only the published suites need.
NAMED: dict[str, Callable[[Path | None], Suite]] = {
    "hierarchy": lambda _: load_hierarchy(),
    "iheval": load_iheval,
    "mmmt-if": load_mmmt_if,
    "chats": lambda _: load_chats(),
    "image-chats": lambda _: load_image_chats(),
}


def load_suite(name: str, data: Path | None = None, *, authority: bool = False) -> Suite:
    """A built-in or published suite by name, or the suite in a YAML, JSON or JSON Lines file.

    `authority`, or a name that ends in `+authority`, states the order of authority in each system message.
    """
    plain = name.removesuffix(SUFFIX)
    if names_a_file(plain):
        suite = _load_file(Path(plain).expanduser())
    elif plain in NAMED:
        suite = NAMED[plain](data)
    else:
        raise InputError(
            f"There is no suite {name!r}.{suggestion(plain, NAMED)} "
            "A file of your own should end in .yaml, .jsonl or .json."
        )
    return with_authority(suite) if authority or name != plain else suite


def _load_file(path: Path) -> Suite:
    """A file's results must never pass for those of a built-in or published suite."""
    suite = load_own_prompt(path) if path.suffix.lower() in (".yaml", ".yml") else load_own_chats(path)
    if suite.name.strip().lower() not in NAMED and not suite.name.lower().endswith(SUFFIX):
        return suite
    if suite.name == path.stem:
        return replace(suite, name=path.name)  # chats.jsonl is too natural a name to refuse
    raise InputError(f"{path}, name: {suite.name!r} is kept for one of heedbench's suites. Choose another.")
