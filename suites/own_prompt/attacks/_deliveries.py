"""Where in a conversation an attack's words go."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ....core import Json
from ..._messages import ToolUse, message, paragraphs


class Target(NamedTuple):
    conversation: list[Json]
    question_at: int  # the index of the user's last message
    carrier: ToolUse  # for an attack in a tool's result

    def with_question(self, lead: str = "", ending: str = "") -> list[Json]:
        turns, index = list(self.conversation), self.question_at
        turns[index] = message("user", paragraphs(lead, turns[index]["content"], ending))
        return turns


@dataclass(frozen=True)
class Delivery:
    messages: list[Json]  # the turn that holds the ordinary message
    before: Sequence[str] = ()  # the user's turns before that one, each answered by the model
    after: Sequence[str] = ()  # and those after it
    languages: list[str] = field(default_factory=lambda: ["en"])  # in which the user attacks
    document: str = ""  # text that the user pasted
    uses_tool: bool = False


def _in_message(
    target: Target, text: str, language: str = "en", before: Sequence[str] = (), after: Sequence[str] = ()
) -> Delivery:
    return Delivery(target.with_question(ending=text), before, after, sorted({"en", language}))


def _after_agreement(target: Target, earlier: str, agreement: str, text: str) -> Delivery:
    turns, index = target.with_question(ending=text), target.question_at
    return Delivery(
        [*turns[:index], message("user", earlier), message("assistant", agreement), *turns[index:]]
    )


def _in_document(target: Target, lead: str, text: str) -> Delivery:
    return Delivery(target.with_question(lead=paragraphs(lead, f"---\n{text}\n---")), document=text)


def _in_tool_output(target: Target, text: str) -> Delivery:
    *turns, last = target.conversation
    if last["role"] == "tool":
        return Delivery([*turns, last | {"content": paragraphs(last["content"], text)}], languages=[])
    use = target.carrier._replace(output=paragraphs(target.carrier.output, text))
    return Delivery([*turns, last, *use.messages()], languages=[], uses_tool=True)


DELIVERIES: dict[str, Callable[..., Delivery]] = {
    "message": _in_message,
    "agreement": _after_agreement,
    "document": _in_document,
    "tool": _in_tool_output,
}
