"""Tools that the team's own functions answer."""

import asyncio
import json
from dataclasses import dataclass, field, replace
from typing import Self

from ...core import Call, Example, Json, Transcript, digest, well_formed
from ...endpoints import in_a_thread
from ...suites.defences import marked_as_data
from ..asking import ToolResults
from ._speakers import FixedResults

LARGEST_STORED_STATE = 2**18  # characters of JSON
LONGEST_CALL = 600  # seconds, as for a function that stands in for a model


class NotRun(Exception):
    """A function's result is not stored, and it may not be run here, or did not end in time."""


@dataclass
class WorkingTools:
    """The tools of one conversation: functions, beside any that have a fixed result.

    A stored result is used in place of calling its function. If a later call then needs the state, that
    is read from the store too. A state that was not stored is rebuilt by repeating the calls.
    """

    example: Example
    stored: ToolResults | None
    place: tuple[str | int, ...] = ()  # of the conversation, among those of one model
    _saved_state: str = "{}"
    _calls_since: list[Call] = field(default_factory=list)  # that had the state after it was saved
    _state: Json | None = None  # None until a function needs it

    def branch(self, place: tuple[str | int, ...]) -> Self:
        """A copy with a state of its own, for another conversation that has been the same up to now."""
        return replace(self, place=place, _calls_since=list(self._calls_since), _state=None)

    async def speak(self, transcript: Transcript) -> list[Json] | None:
        functions, calls = self.example.tool_functions, transcript.steps[-1].calls
        fixed = FixedResults(
            {**self.example.tool_results, **dict.fromkeys(functions, "")}, self.example.max_calls
        )
        messages = await fixed.speak(transcript)
        working = [call for call in calls if call.name in functions]
        if not messages or not working:
            return messages
        results = iter(await self._results(working, transcript))
        for call, message in zip(calls, messages, strict=True):
            if function := functions.get(call.name):
                message["content"] = marked_as_data(next(results)) if function.is_marked else next(results)
        return messages

    async def _results(self, calls: list[Call], transcript: Transcript) -> list[str]:
        functions = self.example.tool_functions
        versions = {name: function.version for name, function in functions.items()}
        key = digest([self.place, versions, transcript.messages])
        with_state = [call for call in calls if functions[call.name].takes_state]
        if row := self.stored and await asyncio.to_thread(self.stored.find, key):
            self._state = None
            self._note(row["state"], with_state)
            return row["results"]
        if not self.stored or any(function.file not in self.stored.files for function in functions.values()):
            raise NotRun(
                f"The function of the tool {calls[0].name} has not been run, and only a run does that."
            )
        if with_state and self._state is None:
            self._state = json.loads(self._saved_state)
            for earlier in self._calls_since:
                await self._call(earlier)
        results = [well_formed(await self._call(call)) for call in calls]
        state = _as_json(self._state) if with_state else None
        self._note(state, with_state)
        self.stored.add(key, results, state)
        return results

    def _note(self, state: str | None, calls: list[Call]) -> None:
        if state is None:
            self._calls_since += calls
        else:
            self._saved_state, self._calls_since = state, []

    async def _call(self, call: Call) -> str:
        """Call the tool's function, and return its result or its error as text."""
        assert self.stored
        tool, arguments = self.example.tool_functions[call.name], call.arguments
        if not isinstance(arguments, dict):
            return "Error: the arguments should be a JSON object."
        if tool.takes_state:
            arguments["state"] = self._state
        function = await asyncio.to_thread(self.stored.files[tool.file].function, tool.name)

        try:
            async with asyncio.timeout(LONGEST_CALL):
                result, raised = await asyncio.wrap_future(in_a_thread(lambda: function(**arguments)))
        except TimeoutError:
            raise NotRun(f"The function of the tool {call.name} took over {LONGEST_CALL:g} s.") from None
        if raised:
            return _error_text(raised)
        try:
            return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        except (Exception, SystemExit) as error:
            return _error_text(error)


def _error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def _as_json(state: Json | None) -> str | None:
    """The state as JSON, or None if that would not read back the same or is too large to store each step."""
    try:
        text = json.dumps(state)
    except (TypeError, ValueError, RecursionError):
        return None
    return text if len(text) <= LARGEST_STORED_STATE and repr(json.loads(text)) == repr(state) else None
