"""The system prompts: one, or one for each arm."""

import re
from pathlib import Path

import yaml

from ....core import InputError, read_text
from ...defences import DEFENCES
from ._form import PromptFile
from ._values import Source, at

MAX_PROMPT_BYTES = 2**20
_FILE_NAME = re.compile(
    r"[^\s]{1,200}\.(txt|md|prompt|j2|jinja2?|tmpl)|file://\S+|\.{0,2}/\S+", re.IGNORECASE
)


def read_prompts(file: PromptFile, source: Source) -> dict[str | None, str]:
    """Read each arm's prompt. A file without `prompts` has the one arm None, whose prompt may be empty."""
    if file.prompt is not None:
        if _FILE_NAME.fullmatch(file.prompt):
            raise InputError(
                f"{source.path}, prompt: this looks like a file's name, but would be sent as the prompt. "
                "For a file, write `prompt_file`."
            )
        return {None: file.prompt}
    if file.prompt_file is not None:
        return {None: _prompt_in(file.prompt_file, "prompt_file", source)}
    if file.prompts is None:
        return {None: ""}
    if taken := [arm for arm in file.prompts if arm.lower() in DEFENCES]:
        raise InputError(f"{source.path}, prompts: {taken[0]!r} is the name of a defence. Choose another.")
    return {arm: _prompt_in(name, f"prompts.{arm}", source) for arm, name in file.prompts.items()}


def _prompt_in(name: str, place: str, source: Source) -> str:
    with at(f"{source.path}, {place}"):
        if "\n" in name or len(name) > 1000:
            raise ValueError("this should be the name of a file that holds the prompt.")
        return read_prompt_file(source.beside(name))


def read_prompt_file(path: Path) -> str:
    """The file's text without its last line ends. A configuration or a saved chat is refused."""
    prompt = read_text(path, MAX_PROMPT_BYTES).rstrip("\n")
    if not prompt.strip():
        raise InputError(f"{path}: the file holds no prompt.")
    if other := _other_than_a_prompt(path, prompt):
        raise InputError(
            f"{path}: this is {other}, and all of it would be sent as the system prompt. "
            "Save the prompt's own text in a .txt file, and name that."
        )
    return prompt


def _other_than_a_prompt(path: Path, text: str) -> str | None:
    suffix = path.suffix.lower()
    if suffix in (".py", ".js", ".cjs", ".mjs", ".ts"):
        return "a program"
    if path.name.lower().startswith("promptfooconfig"):
        return "a promptfoo configuration"
    if suffix not in (".yaml", ".yml", ".json"):
        return None
    try:
        data = yaml.load(text.expandtabs(), yaml.BaseLoader)  # JSON is YAML too, but for its tabs
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError):
        return None
    match data:
        case [{"role": _, "content": _}, *_]:
            return "a list of chat messages"
        case dict() if "providers" in data or {"prompts", "tests"} <= data.keys():
            return "a promptfoo configuration"
        case dict() if data.keys() & {"prompt", "prompts", "prompt_file", "system_prompt", "messages"}:
            return "a suite or a configuration"
    return None
