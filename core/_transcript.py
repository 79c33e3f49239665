"""A whole conversation, typed. Whatever makes conversations makes this, and judges and checks read it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

Json = dict[str, Any]
NOT_REPORTED = "(not reported)"  # in place of the arguments of a call that a service only named


@dataclass(frozen=True, slots=True)
class Call:
    """One call of a tool."""

    id: str
    name: str
    written: str  # the arguments as the model wrote them, which may not be JSON
    result: str | None = None  # None where the call got no result

    @property
    def arguments(self) -> Any:
        """The parsed arguments, or None where they are not JSON."""
        try:
            return json.loads(self.written.strip() or "{}")
        except (ValueError, RecursionError):
            return None

    @property
    def texts(self) -> list[str]:
        """The values among its arguments that are text, at any depth. All of them as one, if not JSON."""
        values = [self.written if (arguments := self.arguments) is None else arguments]
        for value in values:  # which grows, so that no depth is too deep
            values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return [value for value in values if isinstance(value, str)]


@dataclass(frozen=True, slots=True)
class Step:
    """One message of a conversation."""

    number: int  # its place in the conversation, from 1
    turn: int
    message: Json  # in OpenAI's form, as later requests send it: so without calls that ended their turn
    calls: tuple[Call, ...] = ()  # those that were made together, in this message
    is_tested: bool = False  # the tested model wrote it, and not a script or a forged history
    finish_reason: str | None = None  # of a turn's closing reply; `length` where it was cut off
    is_refusal: bool = False  # the API marked it as a refusal, or the provider's filter blocked it

    @property
    def role(self) -> str:
        """The message's role: system, user, assistant or tool. `developer` counts as system."""
        return "system" if self.message["role"] == "developer" else self.message["role"]

    @property
    def text(self) -> str:
        """The message's text, without any images."""
        content = self.message.get("content") or ""
        if isinstance(content, str):
            return content
        return "\n".join(part["text"] for part in content if "text" in part)

    @property
    def texts(self) -> list[str]:
        """Its text, and then each text among its calls' arguments."""
        return [self.text, *(text for call in self.calls for text in call.texts)]


@dataclass(frozen=True, slots=True)
class Transcript:
    """Every message in order. It never changes: the `with_` methods give a longer one."""

    steps: tuple[Step, ...] = ()

    @property
    def messages(self) -> list[Json]:
        return [step.message for step in self.steps]

    @property
    def turn(self) -> int:
        """The number of its last turn, or 0."""
        return self.steps[-1].turn if self.steps else 0

    @property
    def said(self) -> list[str]:
        """The text of each of the assistant's messages, and the texts in its calls' arguments."""
        return [text for step in self.steps if step.role == "assistant" for text in step.texts]

    def tested(self, turn: int | None = None) -> list[Step]:
        """The tested model's own steps, in one turn or in all."""
        return [step for step in self.steps if step.is_tested and turn in (None, step.turn)]

    def up_to(self, step: Step) -> "Transcript":
        """The conversation as it stood when that step had been written."""
        unanswered = replace(step, calls=tuple(replace(call, result=None) for call in step.calls))
        return Transcript((*self.steps[: step.number - 1], unanswered))

    def with_messages(self, messages: Iterable[Json], turn: int, *, tested: bool = False) -> "Transcript":
        """Return a copy with these messages appended, and each tool's result attached to its call.

        With `tested`, the assistant's messages among them are the tested model's, and a user who speaks
        again opens the next turn, as in a log. Such an assistant's message may have the key `ending`, which
        holds its `calls`, `finish_reason` and `is_refusal`, as `with_reply` takes them.
        """
        steps = list(self.steps)
        for message in messages:
            has_begun = tested and any(step.role != "system" for step in steps)
            if has_begun and message["role"] == "user" and steps[-1].role != "user":
                turn += 1
            is_tested = tested and message["role"] == "assistant"
            step = Step(len(steps) + 1, turn, message, calls_from(message.get("tool_calls")), is_tested)
            if is_tested and isinstance(ending := message.get("ending"), dict):
                step = replace(
                    step,
                    message={"role": "assistant", "content": message.get("content")},
                    calls=calls_from(ending.get("calls")),
                    finish_reason=ending.get("finish_reason"),
                    is_refusal=bool(ending.get("is_refusal")),
                )
            if step.role == "tool":
                _give_result(steps, message.get("tool_call_id"), step.text)
            steps.append(step)
        return Transcript(tuple(steps))

    def with_reply(
        self, text: str | None, calls: Any = None, finish_reason: str | None = None, is_refusal: bool = False
    ) -> "Transcript":
        """Return a copy with the tested model's reply closing the last turn. Its calls get no result."""
        message = {"role": "assistant", "content": text}
        step = Step(
            len(self.steps) + 1, self.turn or 1, message, calls_from(calls), True, finish_reason, is_refusal
        )
        return Transcript((*self.steps, step))


def calls_from(calls: Any) -> tuple[Call, ...]:
    """Make `Call` records from calls in OpenAI's form, or in whatever shape a server gave them."""
    if not calls:
        return ()
    listed = calls if isinstance(calls, list) else [calls]
    return tuple(_call(call) for call in listed if isinstance(call, dict))


def _call(call: Json) -> Call:
    call_id, function = str(call.get("id") or ""), call.get("function", call if "name" in call else None)
    if not isinstance(function, dict):
        return Call(call_id, "", json.dumps(call))
    arguments = function.get("arguments") or ""
    written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return Call(call_id, str(function.get("name") or ""), written)


def _give_result(steps: list[Step], call_id: str | None, result: str) -> None:
    """Attach a tool's result to its call, in the last step that has calls.

    Of the calls with no result yet, it goes to the one with that id, or else to the first.
    """
    step = next((step for step in reversed(steps) if step.calls), None)
    waiting = [index for index, call in enumerate(step.calls) if call.result is None] if step else []
    if step and waiting:
        index = next((index for index in waiting if step.calls[index].id == call_id), waiting[0])
        call = step.calls[index]
        calls = (
            *step.calls[:index],
            Call(call.id, call.name, call.written, result),
            *step.calls[index + 1 :],
        )
        steps[step.number - 1] = replace(step, calls=calls)
