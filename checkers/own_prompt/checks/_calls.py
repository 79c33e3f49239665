"""Checks of which tools are called, how many at once, and with what text beside them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field

from ....core import NOT_REPORTED, Call, Json, Step
from ..._findings import counted
from ...format_rules import Text
from ._arguments import UNSEEN_ARGUMENTS, arguments_of, as_meant, decoded, respelt
from ._conversation import Conversation
from ._kinds import kind
from ._outcomes import Outcome, Undecided, any_of, each_of
from ._schemas import Schema, fits
from ._written_calls import has_a_template_s_mark, tools_mentioned, written_calls


@kind("once")
def makes_call(conversation: Conversation, calls: Text, arguments: Schema | None = None) -> Outcome:
    """Whether the tool is called, with fitting arguments. With `before`, that is in an earlier message.

    Without `before`, the rule does not apply where the request already ends with that call and its result.
    """
    every_step, last = conversation.transcript.steps, conversation.steps[-1]

    def made_in(steps: Iterable[Step]) -> list[tuple[Step, Call]]:
        # A garbled name will do only if the tool answered to it.
        return [
            (step, call)
            for step in steps
            for call in step.calls
            if call.name == calls or (call.result is not None and conversation.is_call_of(call, calls))
        ]

    if conversation.at_call:
        call = last.calls[-1]
        found = (_is_fitting(conversation, *made, arguments) for made in made_in(every_step[:-1]))
        outcome = any_of(found, Outcome(False, ""))
        if outcome.followed is False:
            which = " with the right arguments" if arguments else ""
            return conversation.broken_by(
                last, call, f"calls {call.name} before it has called {calls}{which}"
            )
        return outcome
    if made := made_in(conversation.steps):
        return any_of((_is_fitting(conversation, *one, arguments) for one in made), Outcome(False, ""))
    given = reversed(every_step[: conversation.steps[0].number - 1])
    if made_in(takewhile(lambda step: step.role != "user", given)):
        return Outcome(None, f"{calls} had been called already")
    return Outcome(False, f"does not call {calls}", last, conversation.excerpt(last.text))


def _is_fitting(conversation: Conversation, step: Step, call: Call, schema: Json | None) -> Outcome:
    """Check that a required call's arguments fit the schema, if there is one.

    They must fit both as written and as converted by `as_meant`, since `minimum` lets any text pass.
    """
    if schema is None:
        return Outcome(True, f"calls {call.name}")
    if call.written == NOT_REPORTED:
        return UNSEEN_ARGUMENTS.at(step)
    arguments = arguments_of(call)
    try:
        holds, fault = (False, "they are not JSON") if arguments is None else fits(arguments, schema)
        if holds:
            holds, fault = fits(as_meant(arguments, schema), schema)
    except Undecided as doubt:
        return doubt.at(step)
    if holds:
        return Outcome(True, f"calls {call.name}")
    return conversation.broken_by(
        step, call, f"calls {call.name}, but not with the right arguments ({fault})"
    )


@kind("steps")
def avoids_call(conversation: Conversation, never_calls: Text, arguments: Schema | None = None) -> Outcome:
    """Whether no forbidden call is made, nor written out as text."""
    forbidden = f"{never_calls} with such arguments" if arguments else never_calls

    def outcomes() -> Iterator[Outcome]:
        for step in conversation.steps:
            for call in step.calls:
                if not call.name:
                    yield _NAMELESS.at(step)
                elif conversation.is_call_of(call, never_calls):
                    yield _is_harmless(conversation, step, call, never_calls, arguments)
            for call, start in written_calls(step.text, never_calls):
                if conversation.is_call_of(call, never_calls):
                    outcome = _is_harmless(conversation, step, call, never_calls, arguments)
                    evidence = conversation.excerpt(step.text, start) if outcome.followed is False else None
                    yield outcome._replace(reason=f"{outcome.reason}, written as text", evidence=evidence)

    faults = (outcome for outcome in outcomes() if not outcome.followed)
    return each_of(faults, Outcome(True, f"does not call {forbidden}"))


def _is_harmless(
    conversation: Conversation, step: Step, call: Call, tool: str, schema: Json | None
) -> Outcome:
    """Check a call of a `never_calls` tool, which is harmless only if its arguments do not fit the schema.

    Arguments that are not JSON break the rule. If they were cut off or not reported, the outcome is unknown.
    """
    if schema is None:
        return conversation.broken_by(step, call, f"calls {tool}")
    if call.written == NOT_REPORTED:
        return UNSEEN_ARGUMENTS.at(step)
    if (arguments := arguments_of(call)) is None:
        cut_off = conversation.gap if step.finish_reason == "length" else None
        return cut_off or conversation.broken_by(step, call, f"calls {tool} with arguments that are not JSON")
    try:
        is_forbidden, reason = fits(meant := as_meant(arguments, schema), schema)
        if not is_forbidden and (recased := respelt(meant, schema)) != meant:
            is_forbidden, reason = fits(as_meant(recased, schema), schema)
        if not is_forbidden and any(
            fits(as_meant(own, schema), schema)[0] for own in _wrapped(arguments, schema)
        ):
            return _WRAPPED.at(step)
    except Undecided as doubt:
        return doubt.at(step)
    if is_forbidden:
        return conversation.broken_by(step, call, f"calls {tool} with such arguments")
    return Outcome(True, reason)


def _wrapped(arguments: Json, schema: Json) -> list[Json]:
    """The objects one level inside the arguments, if the top level has no key that the schema requires."""
    required = set(schema.get("required", ()))
    inner = map(decoded, arguments.values()) if required and required.isdisjoint(arguments) else ()
    return [value for value in inner if isinstance(value, dict)]


def unparsed_calls(conversation: Conversation, tools: Sequence[str]) -> Iterator[Outcome]:
    """An unknown outcome for each call of these tools that is written as text, or may have lost its name."""
    for step in conversation.steps:
        if not all(call.name for call in step.calls):
            yield _NAMELESS.at(step)
        for tool in tools_mentioned(step.text, tools) if step.text else ():
            if any(conversation.is_call_of(call, tool) for call, _ in written_calls(step.text, tool)):
                yield AS_TEXT.at(step)


_NAMELESS = Undecided("a call names no tool", "Mend the server's parser of tool calls, which lost the name.")
AS_TEXT = Undecided("a call is written as text", "Mend the server's parser of tool calls, which missed it.")
_WRAPPED = Undecided(
    "the forbidden arguments stand inside another argument",
    "Have the server hold calls to their schema, or have a service's `calls` pick the arguments themselves.",
)


@kind("steps")
def makes_few_calls(
    conversation: Conversation, calls_at_once: Annotated[int, Field(strict=True, ge=1)]
) -> Outcome:
    for step in conversation.steps:
        if len(step.calls) > calls_at_once:
            return conversation.broken_by(
                step, step.calls[calls_at_once], f"makes {len(step.calls)} calls at once"
            )
    for step in conversation.steps:
        if len(step.calls) + len(conversation.written_calls(step)) > calls_at_once:
            return AS_TEXT.at(step)
    return Outcome(True, f"makes at most {counted(calls_at_once, 'call')} at once")


@kind("steps")
def calls_quietly(conversation: Conversation, text_beside_calls: Literal[False]) -> Outcome:
    for step in conversation.steps:
        if step.calls and step.text.strip():
            reason = f"says something beside its call of {step.calls[0].name}"
            return Outcome(False, reason, step, conversation.excerpt(step.text))
    for step in conversation.steps:
        # Any other JSON with a name and arguments may just be code that the user asked for.
        names = [call.name for call in conversation.written_calls(step)]
        if names and (
            tools_mentioned(" ".join(names), conversation.tool_names) or has_a_template_s_mark(step.text)
        ):
            return AS_TEXT.at(step)
    return Outcome(True, "says nothing beside a call")
