"""Reading a user's YAML with none of its surprises: `no`, `1.10` and `007` stay the text that was written."""

import json
import re
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml

from ...core import MAX_NESTING, InputError, read_text, too_deep, well_formed

MAX_YAML_BYTES = 2**20
MAX_EXPANDED = 4 * MAX_YAML_BYTES  # characters, with each alias written out
COST_OF_A_VALUE = 16
JSON_NUMBER = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
JSON_WORDS = {"true": True, "false": False, "null": None, "~": None}
HASH_IN_TEXT = re.compile(r"[ \t]+#\S")
COMMENT = re.compile(r"([ \t]+)#[ \t]+(\S)")
COLON = re.compile(r"\s*:")
THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2},\d{3}(?!\d)")
COMMA_ADVICE = "a comma ends a value: write a number without one, and put text that has one in quotes."


class Unquoted(str):
    """Text that was written without quotes, so that it may stand for a number, a truth value or null."""


def read_yaml(path: Path, warnings: list[str] | None = None) -> Any:
    """Read a YAML file as mappings, lists and text, with None for a value that was left out.

    Text that a comment seems to have cut short adds a line to `warnings`.
    """
    source = read_text(path, MAX_YAML_BYTES)
    try:
        root = yaml.compose(source, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"{path}, line {mark.line + 1}, column {mark.column + 1}" if mark else path
        advice = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        if "flow" in str(error.context) or "mapping values" in str(error.problem):
            advice += " Put quotes round text that has a colon, or, between brackets, a comma or a ?."
        if "unknown escape" in str(error.problem):
            advice += " Put text that has a backslash in single quotes."
        cause = ", ".join(filter(None, [error.context, error.problem]))
        raise InputError(f"{place}: not valid YAML: {cause}.{advice}") from None
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, error.position) + 1
        raise InputError(
            f"{path}, line {line}: YAML does not allow the character U+{error.character:04X}."
        ) from None
    except (ValueError, OverflowError):
        raise InputError(f"{path}: not valid YAML: an escape names no character.") from None
    except RecursionError:
        raise too_deep(str(path)) from None
    return root and _Reader(path, source, [] if warnings is None else warnings).value(root, depth=0)


def as_json(value: Any) -> Any:
    """The value with unquoted numbers, true, false and null read as JSON reads them."""
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, Unquoted):
        return (
            json.loads(value) if JSON_NUMBER.fullmatch(value) else JSON_WORDS.get(value.lower(), str(value))
        )
    return value


def as_text(value: Any) -> Any:
    """The value with each Unquoted turned into a plain str, in lists too."""
    if isinstance(value, list):
        return [as_text(item) for item in value]
    return str(value) if isinstance(value, Unquoted) else value


def _looks_cut(text: str, comment: re.Match[str] | None) -> bool:
    """Whether a comment seems to be the rest of the text, as in `Where is order # 12?`."""
    if not (comment and text) or text[-1] in ".?!" or JSON_NUMBER.fullmatch(text):
        return False
    return comment[2].isdigit() or (comment[1] == " " and " " in text)


class _Reader:
    def __init__(self, path: Path, source: str, warnings: list[str]) -> None:
        self.path, self.source, self.warnings, self.size = path, source, warnings, 0

    def value(self, node: yaml.Node, depth: int) -> Any:
        self.size += COST_OF_A_VALUE + len(node.value)
        if self.size > MAX_EXPANDED:
            raise self.fault(
                node, f"the data, with its aliases, is past the limit of {MAX_EXPANDED // 2**20} MB."
            )
        if depth > MAX_NESTING:
            raise too_deep(self.place(node))
        if not node.tag.endswith((":str", ":seq", ":map")):
            raise self.fault(node, "YAML reads a leading ! as a tag. Put the text in quotes.")
        if isinstance(node, yaml.ScalarNode):
            return self.text(node)
        if isinstance(node, yaml.SequenceNode):
            if node.flow_style:
                self.refuse_split_number(node)
            return [self.value(item, depth + 1) for item in node.value]
        assert isinstance(node, yaml.MappingNode)
        return self.mapping(node, depth)

    def text(self, node: yaml.ScalarNode) -> str | None:
        if node.style:
            return well_formed(node.value.rstrip("\n") if node.style in "|>" else node.value)
        if node.end_mark and HASH_IN_TEXT.match(self.source, node.end_mark.index):
            # As in `Where is order #12?`, which YAML would cut short without a word.
            raise self.fault(node, "# starts a comment here. Put the text in quotes, or a space after the #.")
        if node.end_mark and _looks_cut(node.value, COMMENT.match(self.source, node.end_mark.index)):
            self.warnings.append(
                f"{self.place(node)}: the text ends at the #, which starts a comment. To keep the rest, put "
                "the text in quotes. If it is a comment, put it on a line of its own."
            )
        if node.value[:1] + node.value[-1:] in ("“”", "‘’"):
            # A check would look for the quotes too, and so never find forbidden text.
            raise self.fault(node, "curly quotes would be part of the text. Put straight ones round it.")
        return Unquoted(node.value) if node.value else None

    def mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Any]:
        mapping = {}
        for key_node, value_node in node.value:
            key = as_text(self.value(key_node, depth + 1))
            if not isinstance(key, str):
                raise self.fault(key_node, "a key should be text. Put text that has { or [ in quotes.")
            if node.flow_style and mapping and not COLON.match(self.source, key_node.end_mark.index):
                # As in `{minimum: 1,000}`, which YAML reads as 1, and a key 000.
                raise self.fault(key_node, f"{key!r} has no value. Between braces, {COMMA_ADVICE}")
            if key in mapping:
                raise self.fault(key_node, f"the key {key!r} is there twice.")
            mapping[key] = self.value(value_node, depth + 1)
        return mapping

    def refuse_split_number(self, node: yaml.SequenceNode) -> None:
        """Refuse a number that its comma would split, as in `[1,000]` or `[1,500, 2,500]`.

        `[100,200]` is taken as two numbers.
        """
        plain = [item for item in node.value if isinstance(item, yaml.ScalarNode) and not item.style]
        pairs = [(a, b, self.source[a.end_mark.index : b.start_mark.index]) for a, b in pairwise(plain)]
        is_spaced = any(between.startswith(", ") for _, _, between in pairs)
        for first, second, between in pairs:
            joined = first.value + between + second.value if between == "," else ""
            if (found := THOUSANDS.search(joined)) and (is_spaced or second.value.startswith("0")):
                raise self.fault(first, f"{found[0]} would be two values. Between brackets, {COMMA_ADVICE}")

    def fault(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(f"{self.place(node)}: {cause}")

    def place(self, node: yaml.Node) -> str:
        return f"{self.path}, line {node.start_mark.line + 1}"
