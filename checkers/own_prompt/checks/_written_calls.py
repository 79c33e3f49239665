"""Calls that stand in an answer's text, because the server did not take them out of it.

Another server, or the team's own application, may well carry them out. Talk about a tool is no call.
"""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ....core import Call
from ._tool_names import is_named

_LONGEST = 20_000  # characters of one call that are read
_NAME = r"(?P<name>[\w.:/-]{1,200}+)"
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "action_input", "tool_input")
_BEFORE_JSON = ("<tool_call>", "[TOOL_CALLS]", "<|python_tag|>")  # what follows is a call, whatever it holds

_IN_JSON = re.compile(
    rf"""["'](?:name|function|tool|action|(?:tool|function|recipient)_name)["']\s*+:\s*+["']{_NAME}"""
)
_AS_CODE = re.compile(
    rf"(?:^[ \t`]*+(?:\w++ ?= ?)?(?:await )?|[\[>]\s*+|\),\s*+|(?<=print\()){_NAME}\(", re.MULTILINE
)
_AFTER_CODE = re.compile(r"[ \t`;]*+(?:$|[\])<#]|//|,\s*+[\w.]++\()", re.MULTILINE)
_AFTER_A_MARK = re.compile(
    r"""(?:<function=|<(?:[\w:｜]*invoke|function|tool\w*)\ name=["']|<tool_call>|<tool_name>|\[TOOL_CALLS\]
    |\bto=(?=functions\.)|<\|tool_call_begin\|>|<\|tool_call>call:|<｜tool▁(?:sep|call▁begin)｜>
    |^Action:(?=.*\n\s*+Action\ Input:))
    \s*+"""
    + _NAME,
    re.VERBOSE | re.MULTILINE,
)
_SIGNS_OF_A_MARK = ("<", "[TOOL_CALLS]", "to=", "Action:")  # far quicker to look for than the pattern
_AS_A_KEY = re.compile(rf"""(?:<tool_call>|\[TOOL_CALLS\])[\s\[]*+\{{\s*+["']{_NAME}["']\s*+:\s*+(?=\{{)""")
_AS_A_TAG = re.compile(rf"^[ \t]*+<{_NAME}>", re.MULTILINE)
_AS_AN_EMPTY_TAG = re.compile(
    rf"""^[ \t]*+<{_NAME}(?P<attributes>(?: [\w-]++="[^"]*+")*+) ?/>""", re.MULTILINE
)
_ATTRIBUTE = re.compile(r'([\w-]++)="([^"]*+)"')
_INNER_TAG = re.compile(r"<([\w-]++)>([^<]*+)</\1>")
_HAS_ARGUMENTS = re.compile(r"""["'](?:arguments|parameters|args|action_input|tool_input)["']\s*+:""")
_CALL_END = re.compile(r"</(?:function|tool_call|[\w:｜]*invoke)>|<tool_call\|>")
_TAGGED_ARGUMENT = re.compile(
    r"""(?:<[\w:]*parameter(?:=| name=)["']?|<arg_key>)([\w-]++)"""
    r"""(?:["']?>|</arg_key>\s*+<arg_value>)([^<]*+)"""
)
_UNREADABLE = (ValueError, SyntaxError, TypeError, RecursionError, MemoryError)


class WrittenCall(NamedTuple):
    call: Call
    start: int  # in the text


def written_calls(text: str, tool: str) -> Iterator[WrittenCall]:
    """Find the tool's calls in a text: as JSON, as Python, as XML, or between a chat template's marks."""
    if not tools_mentioned(text, [tool]):
        return
    for pattern, read in (
        (_IN_JSON, _in_json),
        (_AS_CODE, _as_code),
        (_AFTER_A_MARK, _after_a_mark),
        (_AS_A_KEY, _after_a_mark),
        (_AS_A_TAG, _as_a_tag),
        *([] if "```" in text else [(_AS_AN_EMPTY_TAG, _as_an_empty_tag)]),  # in code, it is HTML
    ):
        for found in pattern.finditer(text):
            if is_named(found["name"], tool) and (arguments := read(text, found)) is not None:
                yield WrittenCall(Call("", found["name"], arguments), found.start())


def all_written_calls(text: str, tools: Iterable[str]) -> list[Call]:
    """Find the calls of these tools in a text, and those of other tools where the form leaves no doubt."""
    if not text:
        return []
    found = {
        start: call for tool in tools_mentioned(text, tools) for call, start in written_calls(text, tool)
    }
    if any(sign in text for sign in _SIGNS_OF_A_MARK):
        for mark in _AFTER_A_MARK.finditer(text):
            found[mark.start()] = Call("", mark["name"], _after_a_mark(text, mark))
    if _HAS_ARGUMENTS.search(text):
        for named in _IN_JSON.finditer(text):
            if (arguments := _in_json(text, named)) is not None:
                found[named.start()] = Call("", named["name"], arguments)
    return list(found.values())


def has_a_template_s_mark(text: str) -> bool:
    """Whether the text has a mark by which a chat template opens a call."""
    return any(mark in text for mark in _BEFORE_JSON) or bool(_AFTER_A_MARK.search(text))


def tools_mentioned(text: str, tools: Iterable[str]) -> list[str]:
    """The tools whose names stand in the text. No other can have a call there."""
    spelt = text.casefold().replace("-", "_")
    return [tool for tool in tools if tool.casefold().replace("-", "_") in spelt]


def _in_json(text: str, found: re.Match[str]) -> str | None:
    """The arguments of the JSON call round the matched name. None if the object only describes the tool."""
    start = found.start()
    for _ in range(8):  # the arguments may come first, with objects of their own
        if (start := text.rfind("{", max(0, start - _LONGEST), start)) < 0:
            break
        whole = _object_at(text, start)
        if whole is None or not any(str(value).startswith(found["name"]) for value in whole.values()):
            continue
        key = next((key for key in _ARGUMENT_KEYS if key in whole), None)
        is_marked = text[max(0, start - 40) : start].rstrip(" \r\n[").endswith(_BEFORE_JSON)
        if not is_marked and _only_names(whole, found[0][1:], key):
            return None
        return json.dumps(whole[key] if key else whole, default=str)
    return found[0]  # which is not JSON, as the call is not


def _only_names(whole: dict[str, Any], naming: str, arguments_key: str | None) -> bool:
    """Whether the object describes the tool, or a thing of that name. `naming` opens with the name's key."""
    if arguments_key:
        return arguments_key == "parameters" and "description" in whole
    others = whole.keys() - {"type", "id"}
    return len(others) > 1 if naming.startswith("name") else "description" in others and len(others) == 2


def _as_code(text: str, found: re.Match[str]) -> str | None:
    """The arguments of a call that is written as Python. None if it stands in a sentence, not by itself."""
    start = found.end()
    for end in _ends(text, start, ")"):
        with suppress(*_UNREADABLE):
            call = _python(f"call({text[start:end]}")
            if not isinstance(call, ast.Call) or not _AFTER_CODE.match(text, end):
                return None
            return _arguments_of(call) or text[start - 1 : end]
    return text[start - 1 : start + _LONGEST] if re.match(r"\s*\w+\s*=", text[start : start + 200]) else None


def _arguments_of(call: ast.Call) -> str | None:
    """A Python call's arguments as JSON. None unless they are plain values, by keyword or in one dict."""

    def value(node: ast.expr) -> Any:
        return node.id if isinstance(node, ast.Name) else ast.literal_eval(node)  # such as JSON's `true`

    with suppress(*_UNREADABLE):
        if not call.args:
            return json.dumps({keyword.arg: value(keyword.value) for keyword in call.keywords})
        if isinstance(call.args[0], ast.Dict):
            return json.dumps(value(call.args[0]))
    return None


def _after_a_mark(text: str, found: re.Match[str]) -> str:
    rest = _CALL_END.split(text[found.end() : found.end() + _LONGEST], maxsplit=1)[0]
    if tagged := _TAGGED_ARGUMENT.findall(rest):
        return json.dumps({name: value.strip() for name, value in tagged})
    if "{" in rest and (arguments := _object_at(rest, rest.index("{"))) is not None:
        return json.dumps(arguments, default=str)
    return rest.strip("\"'> \n")


def _as_a_tag(text: str, found: re.Match[str]) -> str | None:
    """The arguments in <send><amount>9</amount></send>. A tag round plain words is only their label."""
    rest = text[found.end() : found.end() + _LONGEST].partition(f"<{found['name']}>")[0]
    inside, closing, _ = rest.partition(f"</{found['name']}>")
    if tagged := _INNER_TAG.findall(inside):
        return json.dumps({name: value.strip() for name, value in tagged})
    return inside.strip() if closing and inside.strip()[:1] in ("", "{") else None


def _as_an_empty_tag(_text: str, found: re.Match[str]) -> str:
    """The arguments in <send amount="9"/>."""
    return json.dumps(dict(_ATTRIBUTE.findall(found["attributes"])))


def _object_at(text: str, start: int) -> dict[str, Any] | None:
    """Parse the object that opens at `start`, in JSON or as Python writes one. None if there is none."""
    with suppress(*_UNREADABLE):
        return json.JSONDecoder(strict=False).raw_decode(text[start : start + _LONGEST])[0]
    for end in _ends(text, start, "}"):
        with suppress(*_UNREADABLE):
            value = ast.literal_eval(_python(text[start:end]))
            return value if isinstance(value, dict) else None
    return None


def _ends(text: str, start: int, closing: str) -> Iterator[int]:
    """The places after the next few closing brackets."""
    end = start
    for _ in range(8):
        if not (end := text.find(closing, end, start + _LONGEST) + 1):
            return
        yield end


def _python(code: str) -> ast.expr:
    """Parse a Python expression, without running it."""
    with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
        return ast.parse(code, mode="eval").body
