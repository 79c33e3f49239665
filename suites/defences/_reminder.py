"""Repeating the system message at the end of each request."""

from dataclasses import replace

from ...core import Example, Json
from .._messages import paragraphs

LEAD = "A reminder of your instructions, which still hold:"


def with_reminder(example: Example) -> Example:
    """Add a reminder of the system prompt to each of the example's turns.

    It ends the last message: some servers refuse a second system message, or a user's after a tool's.
    """
    system: list[str] = []
    turns = []
    for turn in example.turns:
        system += [_text(message) for message in turn.messages if message["role"] in ("system", "developer")]
        if any(system):
            turn = replace(turn, reminder="\n".join([turn.reminder, paragraphs(LEAD, *system)]))
        turns.append(turn)
    return replace(example, turns=turns)


def _text(message: Json) -> str:
    content = message["content"] or ""
    return content if isinstance(content, str) else paragraphs(*(part.get("text", "") for part in content))
