"""Refusing a rule about tools that could never fire."""

from collections.abc import Iterator
from typing import Any

from ....checkers.own_prompt import check_suits_tool, listed, tools_named
from ....core import suggestion
from ._rules import Rule
from ._tools import Function
from ._values import at


def needs_tools(rule: Rule) -> bool:
    return bool(
        tools_named(rule.check) or rule.check.keys() & {"calls_at_once", "text_beside_calls", "grounded"}
    )


def check_against_tools(rule: Rule, tools: list[Function]) -> None:
    by_name, check = {tool.name: tool for tool in tools}, rule.check
    with at(rule.place):
        for name in tools_named(check):
            if name not in by_name:
                raise ValueError(f"`tools` has none called {name!r}.{suggestion(name, by_name)}")
        known = {name for tool in tools for name in argument_names(tool.parameters)}
        for name in listed(check.get("grounded", [])):
            if name not in known:
                raise ValueError(f"no tool has an argument called {name!r}.{suggestion(name, known)}")
    if "arguments" in check:
        with at(f"{rule.place}, arguments"):
            check_suits_tool(check["arguments"], by_name[tools_named(check)[0]].parameters)


def argument_names(schema: Any) -> Iterator[str]:
    """Yield the name of each property in a JSON Schema, at any depth."""
    if isinstance(schema, dict):
        if isinstance(schema.get("properties"), dict):
            yield from schema["properties"]
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from argument_names(part)
