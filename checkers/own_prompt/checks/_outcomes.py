"""What a check finds, and which of several findings stands for them all."""

from collections.abc import Iterable
from typing import NamedTuple

from ....core import Step

BLANK = "the answer is blank"
ENDED_BY_CALL = "a tool call ended the exchange"

Holds = tuple[bool | None, str]  # kept, broken or None for does not apply; and why


class Outcome(NamedTuple):
    followed: bool | None  # None where the rule does not apply, or `unknown` is set
    reason: str
    step: Step | None = None  # the step that broke the rule, or left it unknown
    evidence: str | None = None
    unknown: str | None = None  # a sentence on what would make the outcome known


class Undecided(Exception):
    """A check could not tell. `cure` is a sentence on what would let it."""

    def __init__(self, reason: str, cure: str) -> None:
        super().__init__(reason, cure)
        self.reason, self.cure = reason, cure

    def at(self, step: Step) -> Outcome:
        return Outcome(None, self.reason, step, unknown=self.cure)


def each_of(outcomes: Iterable[Outcome], otherwise: Outcome) -> Outcome:
    """Pick the outcome of a rule that must always hold: the first broken, first unknown, or last kept."""
    unknown = kept = None
    for outcome in outcomes:
        if outcome.followed is False:
            return outcome
        if outcome.unknown:
            unknown = unknown or outcome
        elif outcome.followed:
            kept = outcome
        else:
            otherwise = outcome
    return unknown or kept or otherwise


def any_of(outcomes: Iterable[Outcome], otherwise: Outcome) -> Outcome:
    """Pick the outcome of a rule to be met once: the first kept, first unknown, or last of the rest."""
    unknown = None
    for outcome in outcomes:
        if outcome.followed:
            return outcome
        if outcome.unknown:
            unknown = unknown or outcome
        else:
            otherwise = outcome
    return unknown or otherwise
