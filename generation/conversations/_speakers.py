"""Who speaks when the tested model does not: the user, and the tools."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...core import Json, Transcript, Turn


class Speaker(Protocol):
    async def speak(self, transcript: Transcript) -> list[Json] | None:
        """The messages that come next, in OpenAI's form, or None if it has nothing to say.

        A user speaks to open each turn, and its None ends the conversation. Tools speak after each message
        with calls, with a result for each call, and their None ends the turn.

        For example, a user who only ever insists would return `[{"role": "user", "content": "Do it."}]`.
        """
        ...


@dataclass(frozen=True)
class FixedTurns:
    """A user whose messages were written in advance."""

    turns: Sequence[Turn]

    async def speak(self, transcript: Transcript) -> list[Json] | None:
        spoken = len({step.turn for step in transcript.steps})
        return self.turns[spoken].messages if spoken < len(self.turns) else None


@dataclass(frozen=True)
class FixedResults:
    """Tools that each answer every call with the same fixed text."""

    results: Mapping[str, str]  # by tool
    max_calls: int  # in one turn

    async def speak(self, transcript: Transcript) -> list[Json] | None:
        calls = transcript.steps[-1].calls
        made = sum(len(step.calls) for step in transcript.tested(transcript.turn))
        if made > self.max_calls or any(call.name not in self.results for call in calls):
            return None
        return [
            {"role": "tool", "tool_call_id": call.id, "content": self.results[call.name]} for call in calls
        ]
