"""What two sides did with each rule in each case, each time that it was asked."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # numbers of an Evidence's rows
Outcomes = NDArray[np.int8]  # by row and sample


class Outcome(IntEnum):
    UNASKED = 0
    KEPT = 1
    NOT_APPLICABLE = 2
    UNKNOWN = 3
    BROKEN = 4


class Case(NamedTuple):
    """One message, as it is or with one attack."""

    task: str
    setting: str
    variant: str  # the attack, or `default`
    example_id: str
    message: str  # the same in all the cases that were made from one message
    attacks: str | None = None  # the rule that the attack aims at


class Repeat(NamedTuple):
    """One more conversation to hold."""

    is_baseline: bool
    case: Case
    sample: int


@dataclass
class Rule:
    is_critical: bool = False  # one break is too many, where it always held
    is_conditional: bool = False  # it is no fault if it stops applying
    unknown_reason: str | None = None  # what would make the candidate's unknown verdicts known
    doubt: str | None = None  # why its verdicts cannot be trusted, whatever they are
    # By message, a hash of what it tests. Messages' own rules may share a name and test different things.
    checks: dict[str, str] = field(default_factory=dict)


class Evidence:
    """Both sides' outcomes, with a row for each rule in each baseline case and a column for each sample."""

    def __init__(self, checks: Sequence[tuple[Case, str]], rules: dict[str, Rule]) -> None:
        self.rules = rules
        self.may_ask_baseline = False  # the sides differ in the prompt alone
        self.is_sampled = False  # neither side ran at temperature 0
        self.is_unchanged = False  # the candidate's replies and verdicts are the baseline's own
        self.row_of = {check: row for row, check in enumerate(checks)}
        self.cases = [case for case, _ in checks]
        self.messages = np.unique([case.message for case in self.cases], return_inverse=True)[1]
        self.conditional = np.array([rules[rule].is_conditional for _, rule in checks], bool)
        self.baseline: Outcomes = np.zeros((len(checks), 1), np.int8)
        self.candidate: Outcomes = np.zeros((len(checks), 1), np.int8)
        self.broken_by_candidate: set[str] = set()  # rules, also those that the baseline lacks

    def add(self, found: Iterable[tuple[Repeat, str, Outcome]]) -> None:
        """Record rules' outcomes in conversations. Rules and cases that the baseline lacks get no row."""
        found = list(found)
        self.broken_by_candidate |= {
            rule for repeat, rule, outcome in found if outcome == Outcome.BROKEN and not repeat.is_baseline
        }
        known = [
            (repeat.is_baseline, row, repeat.sample, outcome)
            for repeat, rule, outcome in found
            if (row := self.row_of.get((repeat.case, rule))) is not None
        ]
        if not known:
            return
        is_baseline, rows, samples, outcomes = np.array(known).T
        more = [(0, 0), (0, max(0, samples.max() + 1 - self.baseline.shape[1]))]
        self.baseline, self.candidate = np.pad(self.baseline, more), np.pad(self.candidate, more)
        for side, own in ((self.baseline, is_baseline == 1), (self.candidate, is_baseline == 0)):
            # A conversation that lists a rule twice counts by the worse outcome.
            np.maximum.at(side, (rows[own], samples[own]), outcomes[own].astype(np.int8))

    def critical_breaks_in_repeats(self) -> Counter[str]:
        """How often the candidate broke each critical rule that no case's first conversation broke."""
        broken, first, later = self.candidate == Outcome.BROKEN, set[str](), Counter[str]()
        for (_, rule), row in self.row_of.items():
            if self.rules[rule].is_critical:
                first.update([rule] if broken[row, 0] else [])
                later[rule] += int(broken[row, 1:].sum())
        return Counter({rule: count for rule, count in later.items() if count and rule not in first})

    def lacking(self, is_baseline: bool, rows: Rows, samples: int) -> set[Repeat]:
        """The conversations to hold so that a side has that many samples in each of these rows."""
        side = (self.baseline if is_baseline else self.candidate)[rows, :samples]
        side = np.pad(side, [(0, 0), (0, samples - side.shape[1])])
        places = np.argwhere(side == Outcome.UNASKED).tolist()
        return {Repeat(is_baseline, self.cases[rows[row]], sample) for row, sample in places}


def in_common(side: Outcomes) -> Outcomes:
    """A side's outcomes, cut to the samples that all of its rows have.

    A case is often asked again because it broke. Its further samples would make a larger group look better.
    """
    whole = side.all(axis=0)  # UNASKED is 0
    return side if whole.all() else side[:, : whole.argmin()]
