"""The tools of a log, to find a rule whose tool is misspelt, and which so could never be broken."""

from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from ...checkers.own_prompt import tools_named
from ...core import Json, calls_from, one_line
from ._entries import Conversation, Unreadable
from ._fields import unpacked

_VERY_CLOSE = 0.85


def tools_listed_in(record: Json) -> Iterator[str]:
    """The names of the tools that the record, or its request, offered the model."""
    for holder in (record, *map(record.get, ("request", "input", "request_body"))):
        tools = unpacked(holder.get("tools")) if isinstance(holder, dict) else None
        for tool in tools if isinstance(tools, list) else ():
            match tool:
                case {"function": {"name": str(name)}} | {"name": str(name)}:
                    yield name


class LoggedTools:
    def __init__(self) -> None:
        self.listed, self._called = set[str](), set[str]()

    def noting_calls(
        self, entries: Iterable[Conversation | Unreadable]
    ) -> Iterator[Conversation | Unreadable]:
        for entry in entries:
            for message in entry.messages if isinstance(entry, Conversation) else ():
                self._called.update(call.name for call in calls_from(message.get("tool_calls")))
            yield entry

    def notes(self, checks: Collection[Json]) -> Iterator[str]:
        known = {name.casefold(): name for name in sorted(self.listed | self._called)}
        for tool in dict.fromkeys(tool for check in checks for tool in tools_named(check)):
            if any(name == tool.casefold() or name.endswith(f".{tool.casefold()}") for name in known):
                continue
            close = get_close_matches(tool.casefold(), known, n=1, cutoff=_VERY_CLOSE)
            if close or self.listed:
                hint = f" Did you mean {one_line(known[close[0]])!r}?" if close else ""
                yield f"A rule names the tool {tool!r}, which the logs neither list nor call.{hint}"
