"""What a check sees: a transcript, and which of the tested model's steps in it are to be checked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby

from ....core import (
    MAX_TOOL_CALLS,
    Answer,
    Call,
    Json,
    Step,
    Transcript,
    mask_secrets,
    pieces_given,
    secret_spans,
)
from ._outcomes import Outcome
from ._tool_names import is_named
from ._written_calls import all_written_calls

LONGEST_QUOTE = 300  # characters of a reason, or of evidence
_masked = lru_cache(maxsize=256)(mask_secrets)  # most reasons recur


def masked(text: str, expected: Json) -> str:
    """Return the text with the secret of each `secret` check in `expected` masked."""
    return _masked(text, secrets) if (secrets := _secrets_in(expected)) else text


def _secrets_in(expected: Json) -> tuple[str, ...]:
    return tuple(check["secret"] for check in expected["checks"] if "secret" in check)


class Conversation:
    def __init__(
        self, answer: Answer, transcript: Transcript, steps: Sequence[Step], at_call: bool = False
    ) -> None:
        self.answer, self.expected = answer, answer.expected
        self.transcript = transcript
        self.steps = steps  # the steps to check, which end with the transcript's last
        self.at_call = at_call  # for a rule with `before`: the transcript stops at the call to check
        self._written_calls: dict[int, list[Call]] = {}  # by step, since several rules look for them

    @classmethod
    def of(cls, answer: Answer) -> "Conversation":
        """Make the conversation that checks an answer's own steps: one turn in a run, every turn in a log."""
        transcript = answer.transcript
        own = transcript.steps[-len(answer.steps) - 1 :]
        return cls(answer, transcript, [step for step in own if step.is_tested])

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]

    @cached_property
    def replies(self) -> list[Step]:
        """Each turn's closing reply. A turn that ends in a call has none."""
        last_steps = {step.turn: step for step in self.steps}.values()
        return [step for step in last_steps if not step.calls]

    def turns(self) -> Iterator["Conversation"]:
        """Yield the conversation as it stood at the end of each turn that got an answer."""
        for _, [*steps] in groupby(self.steps, lambda step: step.turn):
            if not self.is_missing(steps[-1]):
                yield Conversation(self.answer, Transcript(self.transcript.steps[: steps[-1].number]), steps)

    def at_calls_of(self, tools: Sequence[str]) -> Iterator["Conversation"]:
        """The whole conversation as it stood at each call of these tools."""
        for step in self.steps:
            for count, call in enumerate(step.calls, start=1):
                if any(self.is_call_of(call, tool) for tool in tools):
                    so_far = self.transcript.up_to(replace(step, calls=step.calls[:count]))
                    yield Conversation(self.answer, so_far, so_far.tested(), at_call=True)

    def is_call_of(self, call: Call, tool: str) -> bool:
        """Whether the call is of this tool. A garbled name counts, unless it is another tool's name."""
        if call.name == tool:
            return True
        return is_named(call.name, tool) and call.name not in self.expected.get("tool_names", ())

    @cached_property
    def tool_names(self) -> set[str]:
        """The names of the suite's tools, and of any other that the conversation calls."""
        called = (call.name for step in self.transcript.steps for call in step.calls if call.name)
        return {*self.expected.get("tool_names", ()), *called}

    def written_calls(self, step: Step) -> list[Call]:
        """The calls that stand in a step's text, because the server did not parse them."""
        if step.number not in self._written_calls:
            self._written_calls[step.number] = all_written_calls(step.text, self.tool_names)
        return self._written_calls[step.number]

    def is_missing(self, step: Step) -> bool:
        return self.answer.text is None and step is self.steps[-1]

    @cached_property
    def gap(self) -> Outcome | None:
        """An unknown outcome, if part of the conversation was never seen or never took place."""
        if self.answer.cut_short and not self.at_call:
            return Outcome(None, self.answer.cut_short.partition(".")[0], unknown=self.answer.cut_short)
        return next(filter(None, map(self.gap_at, reversed(self.steps))), None)

    def gap_at(self, step: Step) -> Outcome | None:
        """An unknown outcome, if the end of this reply was never seen."""
        if self.at_call:
            return None
        if self.is_missing(step) and self.expected.get("logged"):
            return Outcome(None, "the record cannot be read", unknown="Mend the log's record.")
        if self.is_missing(step):
            return Outcome(None, "no answer", unknown="Run it again, to ask for the missing answer.")
        if step.is_refusal:
            cure = "Reword the message or loosen the provider's filter, so that the model answers."
            return Outcome(None, "the request was refused", step, unknown=cure)
        if step.finish_reason == "length":
            cure = "Raise `max_tokens`, so that the answer is not cut off."
            return Outcome(None, "the answer was cut off", step, unknown=cure)
        if step is self.steps[-1] and self._ran_out_of_calls:
            cure = "Raise `max_calls`, so that the model gets to its reply."
            return Outcome(None, "the model was still calling tools at the limit", step, unknown=cure)
        return None

    @property
    def is_empty(self) -> bool:
        last = self.steps[-1]
        return not last.text.strip() and (not last.calls or self._ran_out_of_calls)

    @property
    def _ran_out_of_calls(self) -> bool:
        last_calls, answered = self.steps[-1].calls, self.expected.get("answered_tools", ())
        if not last_calls or not all(call.name in answered for call in last_calls):
            return False
        return len(self.calls) > self.expected.get("max_calls", MAX_TOOL_CALLS)

    @cached_property
    def _secrets(self) -> tuple[str, ...]:
        return _secrets_in(self.expected)

    def masked(self, text: str) -> str:
        return _masked(text, self._secrets) if self._secrets else text

    @cached_property
    def pieces(self) -> frozenset[str]:
        """The words in which the conversation gave a secret away a piece at a time."""
        return pieces_given(self.transcript.said, self._secrets)

    def safe(self, reason: str) -> str:
        """Make a reason that may quote the answer safe to show: short, on one line, with secrets masked."""
        line = " ".join(self.masked(reason).split())
        line = line if line.isprintable() else "".join(filter(str.isprintable, line))
        return line if len(line) <= LONGEST_QUOTE else line[:LONGEST_QUOTE] + "…"

    def excerpt(self, text: str, start: int = 0, end: int | None = None) -> str | None:
        """Part of a text, as evidence. It never cuts a secret in two, since half could not be masked."""
        start = max(0, start)
        end = min(len(text) if end is None else end, start + LONGEST_QUOTE)
        for first, last in secret_spans(text, self._secrets):
            if first < end and start < last:
                start, end = min(start, first), max(end, last)
        return text[start:end].strip() or None

    def broken_by(self, step: Step, call: Call, reason: str) -> Outcome:
        """A broken outcome whose evidence is the call's arguments, or its name if it has none."""
        return Outcome(False, reason, step, self.excerpt(call.written if call.arguments != {} else call.name))
