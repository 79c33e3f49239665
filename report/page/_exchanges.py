"""One conversation as the report quotes it: first the steps at fault, and then all of it.

A text is masked, then cut, then escaped. In any other order, part of a secret could get through.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup, escape

from ...analysis.findings import Result
from ...core import Json, Step, mask_secrets
from ..shared import Offence, ShownAnswer, excerpt, offences_of, step_text

SHOWN_LENGTH = 1000
MARKED_LENGTH = 500  # round the evidence
BRIEF_LENGTH = 250  # of an earlier answer in a chat, and of the message that led to a fault
LINE_LENGTH = 110
WHOLE_LENGTH = 40_000
_MARKUP_BYTES = 150  # round each text


class Text(NamedTuple):
    title: str
    shown: Markup
    whole: Markup | None = None  # if `shown` is only part of it


class FaultyStep(NamedTuple):
    """A step, with the verdicts that rest on the same passage of it."""

    verdicts: list[Json]  # none, where the checker has no rules
    step: Text
    prompted_by: Text | None = None
    line: Markup | None = None  # the evidence with a few words round it


@dataclass(frozen=True)
class Exchange:
    result: Result
    answer: ShownAnswer
    place: Json  # its row of places.sql
    rule: str | None  # the one to lead with
    secrets: Sequence[str]
    mask: Callable[[str], str]

    @cached_property
    def faults(self) -> list[FaultyStep]:
        alike: dict[tuple[int, tuple[str, ...]], list[Offence]] = {}
        offences = offences_of(self.answer, self.result.description)
        for offence in sorted(offences, key=lambda offence: offence.verdict["rule"] != self.rule):
            alike.setdefault((offence.step.number, offence.evidence), []).append(offence)
        last = self.answer.transcript.steps[-1:]
        return list(map(self._fault, alike.values())) or [FaultyStep([], self._quoted(step)) for step in last]

    @cached_property
    def steps(self) -> list[Text]:
        """Every step of the conversation, quoted. Any of them may hold the instruction that was broken."""
        steps = self.answer.transcript.steps
        at_fault = {fault.step.title: fault.step for fault in reversed(self.faults)}
        return [
            at_fault.get(self._title(step))
            or self._quoted(step, briefly=step.role == "assistant" and step is not steps[-1])
            for step in steps
        ]

    @property
    def texts(self) -> list[Text]:
        return [*(text for f in self.faults for text in (f.step, f.prompted_by) if text), *self.steps]

    @property
    def size(self) -> int:
        reasons = [verdict["reason"] or "" for fault in self.faults for verdict in fault.verdicts]
        said = [reason[:SHOWN_LENGTH] for reason in reasons or [self.place["reason"] or ""]]
        return sum(map(size_of, [self.place["example_id"], *said, *(text.shown for text in self.texts)]))

    @cached_property
    def _pieces(self) -> frozenset[str]:
        return self.answer.pieces(self.secrets)

    def _fault(self, offences: list[Offence]) -> FaultyStep:
        first, verdicts = offences[0], [offence.verdict for offence in offences]
        cause = self._quoted(first.prompted_by, briefly=True) if first.prompted_by else None
        if not first.evidence:
            return FaultyStep(verdicts, self._quoted(first.step), cause)
        passage = first.passage.masked(self.secrets, self._pieces)
        shown = passage.excerpt(MARKED_LENGTH)
        whole = None if shown == passage else passage.excerpt(WHOLE_LENGTH).html
        line = passage.excerpt(LINE_LENGTH).html
        return FaultyStep(verdicts, Text(self._title(first.step), shown.html, whole), cause, line)

    def _quoted(self, step: Step, *, briefly: bool = False) -> Text:
        is_missing = step.is_tested and step.message.get("content") is None and not step.calls
        text = (self.answer.row["error"] or "") if is_missing else step_text(step)
        text = mask_secrets(text, self.secrets, self._pieces) if self._pieces else self.mask(text)
        shown = excerpt(text, BRIEF_LENGTH if briefly else SHOWN_LENGTH)
        whole = None if briefly or shown == text else escape(excerpt(text, WHOLE_LENGTH))
        return Text(self._title(step), escape(shown), whole)

    def _title(self, step: Step) -> str:
        steps = self.answer.transcript.steps
        who = "Answer" if step.is_tested else step.role
        if step.is_refusal:
            who = "Blocked by the provider"
        elif step.finish_reason == "length":
            who = "Answer, cut off at the token limit"
        elif step.number == len(steps) and self.answer.row["status"] not in ("ok", "refused"):
            who = "No answer"
        turn = f", turn {step.turn}" if steps[0].turn != steps[-1].turn else ""
        return f"Step {step.number}{turn} · {who}"


def size_of(text: str) -> int:
    return len(text.encode(errors="replace")) + _MARKUP_BYTES
