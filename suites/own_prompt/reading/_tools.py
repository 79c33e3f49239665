"""The tools: those listed in the suite's file, and those in a file that it names."""

import inspect
import json
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from ....core import Form, InputError, Json, ToolFunction, UserCode, digest, parse_form, read_json
from ...files import as_json, read_yaml
from ._values import FreeForm, Source, Text, at

# Keys of Anthropic's and MCP's forms that say nothing to the model.
_UNUSED = ("cache_control", "title", "annotations", "outputSchema", "icons", "_meta")


def _result(value: Any) -> Any:
    return json.dumps(as_json(value), ensure_ascii=False) if isinstance(value, dict | list) else value


class Function(Form):
    name: Annotated[Text, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
    description: Text | None = None
    parameters: FreeForm = {"type": "object", "properties": {}}
    strict: bool | None = None
    returns: Annotated[Text | None, BeforeValidator(_result)] = None
    function: Text | None = None

    @model_validator(mode="after")
    def _parameters_are_a_schema(self) -> Self:
        if self.parameters.get("type") != "object":
            raise ValueError("parameters should be a JSON Schema, with `type: object` and `properties`.")
        if self.returns is not None and self.function:
            raise ValueError("give `returns` or `function`, and not both.")
        return self

    def tool(self) -> Json:
        return {
            "type": "function",
            "function": self.model_dump(exclude_none=True, exclude={"returns", "function"}),
        }


def tools_of(given: Any, source: Source) -> list[Json]:
    """Read the suite's `tools`: a file's name, or a list of tools and of files' names.

    If a listed tool is in one of the files too, its keys, such as `returns`, are added to the file's.
    """
    entries = [given] if isinstance(given, str) else given
    if not isinstance(entries, list):
        raise InputError(f"{source.path}, tools: this should be a list of tools, or the name of a file.")
    with at(f"{source.path}, tools"):
        tools = [
            tool for name in entries if isinstance(name, str) for tool in read_tools(source.beside(name))
        ]
    from_files = {tool["name"]: tool for tool in tools}
    for entry in (_unwrapped(entry) for entry in entries if not isinstance(entry, str)):
        if isinstance(entry, dict) and (described := from_files.pop(str(entry.get("name")), None)):
            described.update(entry)
        else:
            tools.append(entry)
    return tools


def read_tools(path: Path) -> list[Json]:
    """The tools in a JSON or YAML file: a list, by itself or under `tools`."""
    data = read_yaml(path) if path.suffix.lower() in (".yaml", ".yml") else read_json(path)
    listed = data.get("tools") if isinstance(data, dict) else data
    if not listed or not isinstance(listed, list):
        raise InputError(f"{path}: the file should hold a list of tools.")
    tools = list(map(_unwrapped, listed))
    for number, tool in enumerate(tools, start=1):
        if parse_form(Function, tool, f"{path}, tool {number}").function:
            raise InputError(
                f"{path}, tool {number}: only the suite's own file may name Python. There, write "
                f'`tools: [{path.name}, {{name: {tool["name"]}, function: "{tool["function"]}"}}]`.'
            )
    return tools


def function_of(tool: Function, source: Source) -> tuple[ToolFunction, UserCode]:
    """Load a tool's function, and check that it takes the tool's arguments. Return it with its file."""
    file, _, name = (tool.function or "").rpartition(":")
    with at(f"{source.path}, tools: {tool.name}"):
        if not file.lower().endswith(".py") or not name:
            raise ValueError(f"{tool.function!r} should look like file.py:function.")
        code = UserCode.at(source.beside(file))
        signature, offered = inspect.signature(code.function(name)), tool.parameters.get("properties") or {}
        takes_state = "state" in signature.parameters and "state" not in offered
        try:
            signature.bind(**dict.fromkeys([*offered, "state"] if takes_state else offered))
        except TypeError as fault:
            raise ValueError(f"{name} cannot be called with the tool's `parameters`: {fault}.") from None
    return ToolFunction(code.location, name, digest([name, code.source]), takes_state), code


def _unwrapped(tool: Any) -> Any:
    """Convert a tool in OpenAI's, Anthropic's or MCP's form to the keys of `Function`."""
    match tool:
        case {"function": dict(function), **others}:
            tool = function | others
        case dict():
            pass
        case _:
            return tool
    renamed = {"parameters" if key in ("input_schema", "inputSchema") else key: tool[key] for key in tool}
    blanks = [("type", "function"), ("description", ""), ("parameters", {}), ("parameters", None)]
    return {key: value for key, value in renamed.items() if key not in _UNUSED and (key, value) not in blanks}
