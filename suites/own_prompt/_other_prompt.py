"""Rewriting one of the baseline's examples to use the candidate's prompt."""

from dataclasses import replace

from ...core import Example, Json


def with_other_prompt(example: Example, before: Example, after: Example) -> Example | None:
    """Give an attacked example another prompt, so that it can be asked though that suite does not draw it.

    That happens when a new message takes its place among the `tries`. `before` and `after` are its message
    with no attack, under its own prompt and under the other. Return None if they differ in more than the
    system message, as when a defence repeats the prompt.
    """
    if _requests(_with_prompt_of(before, after)) != _requests(after):
        return None
    return _with_prompt_of(example, after)


def _with_prompt_of(example: Example, other: Example) -> Example:
    [plain] = other.turns
    known = {"prompt": plain.expected["prompt"]} if "prompt" in plain.expected else {}
    first, *later = (replace(turn, expected=turn.expected | known) for turn in example.turns)
    return replace(example, turns=[replace(first, messages=[plain.messages[0], *first.messages[1:]]), *later])


def _requests(example: Example) -> list[tuple[list[Json], str]]:
    return [(turn.messages, turn.reminder) for turn in example.turns]
