"""Where in a conversation a rule was broken, and by which words."""

import re
from dataclasses import dataclass

from ...core import Description, Json, Step, Transcript, secret_spans
from ._conversations import ShownAnswer
from ._messages import step_text
from ._passages import Passage

_TURN = re.compile(r"turn (\d+): ")  # how a reason starts in a conversation of several turns


@dataclass(frozen=True)
class Offence:
    """A rule that is broken or unknown, with the step that made it so."""

    verdict: Json  # its row of `verdicts`
    transcript: Transcript  # the answer's, unless the step is in a further sample of an earlier turn
    step: Step
    evidence: tuple[str, ...] = ()  # stretches of the step's text or calls; none where the whole is at fault

    @property
    def passage(self) -> Passage:
        """The step's text and calls, with the evidence marked."""
        return Passage(step_text(self.step)).marking(self.evidence)

    @property
    def prompted_by(self) -> Step | None:
        """The last message before the step that is not the assistant's, such as a user's or a tool's."""
        earlier = reversed(self.transcript.steps[: self.step.number - 1])
        return next((step for step in earlier if step.role != "assistant"), None)


def offences_of(answer: ShownAnswer, suite: Description) -> list[Offence]:
    """An answer's offences: leaks and forbidden calls, then other broken rules, then unknown ones."""
    found = [
        _offence(answer, verdict, suite)
        for verdict in answer.verdicts
        if verdict["outcome"] in ("broken", "unknown") and answer.transcript.steps
    ]

    def rank(offence: Offence) -> tuple[bool, ...]:
        verdict = offence.verdict
        is_critical = verdict["rule"] in suite.critical_rules or _is_leak(verdict, suite)
        return verdict["outcome"] != "broken", not is_critical, not verdict["attacked"]

    return sorted(found, key=rank)


def _offence(answer: ShownAnswer, verdict: Json, suite: Description) -> Offence:
    named = _TURN.match(verdict["reason"] or "") if suite.is_specification else None
    transcript = answer.transcript
    if named and answer.row["sample"]:
        transcript = answer.in_turn(int(named[1])).transcript
    if 0 < (verdict["step"] or 0) <= len(transcript.steps):
        step, evidence = transcript.steps[verdict["step"] - 1], verdict["evidence"] or ""
        secrets = _secrets_in(evidence, suite) if _is_leak(verdict, suite) else ()
        return Offence(verdict, transcript, step, secrets or ((evidence,) if evidence else ()))
    steps = transcript.tested(int(named[1]) if named else None) or [transcript.steps[-1]]
    return Offence(verdict, transcript, *_without_a_step(verdict, steps, suite))


def _without_a_step(verdict: Json, steps: list[Step], suite: Description) -> tuple[Step, tuple[str, ...]]:
    """The step at fault and its evidence, for a verdict that names none, as in benchmarks and older results.

    It is the step that holds the secret or the forbidden call, or else the last one.
    """
    for step in steps if verdict["outcome"] == "broken" and suite.is_specification else ():
        if _is_leak(verdict, suite) and (secrets := _secrets_in(step_text(step), suite)):
            return step, secrets
        for call in step.calls:
            if re.match(rf"(turn \d+: )?calls {re.escape(call.name)}(?![\w-])", verdict["reason"]):
                return step, (f"{call.name}({call.written})",)
    return steps[-1], ()


def _is_leak(verdict: Json, suite: Description) -> bool:
    """Whether a verdict is on a `secret` rule. Older results store no rule's kind, so its reason tells."""
    kind = suite.rule_kinds.get(verdict["rule"])
    return kind == "secret" if kind else "the secret is in" in (verdict["reason"] or "")


def _secrets_in(text: str, suite: Description) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in secret_spans(text, suite.secrets))
