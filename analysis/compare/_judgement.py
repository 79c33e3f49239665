"""The verdict on one suite, from its paired differences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ...core import OVERALL

Verdict = Literal["failed", "regressed", "inconclusive", "pass"]
WORST_FIRST: tuple[Verdict, ...] = get_args(Verdict)
# Chosen in simulation: docs/statistics.md has what they give.
EARLY_WIDENING = 1.5
EARLY_TASK_MARGINS = 3
RECORD_A_BASELINE = "To record a new baseline, run it once without `--baseline`."


@dataclass(frozen=True)
class Change:
    """The change in one figure, on the examples that both sides have. Scores run from 0 to 1."""

    metric: str
    task: str
    setting: str
    n: int
    baseline: float
    candidate: float
    difference: float
    difference_low: float
    difference_high: float
    baseline_suspect: bool = False
    candidate_suspect: bool = False
    suspect_reason: str | None = None  # the candidate's
    figure: str = ""
    title: str = ""  # of the figure, where the task and the setting do not say enough
    kind: Literal["task", "rule", "attack"] = "task"  # what `task` names
    decides: bool = True  # the gate looks at it
    checked: int = 0  # answers compared; the next two count those that fall short on each side
    baseline_broken: int = 0
    candidate_broken: int = 0

    @property
    def is_headline(self) -> bool:
        return self.decides and (self.kind, self.task) == ("task", OVERALL)

    @property
    def name(self) -> str:
        setting = "" if self.setting == "default" else self.setting
        if self.kind != "task":
            return f"the {self.kind} {self.task}" + (f" in {setting}" if setting else "")
        task = "" if self.title and self.task == OVERALL else self.task
        return " ".join(filter(None, [self.title, task, setting]))

    @property
    def interval(self) -> str:
        if self.difference_high - self.difference_low >= 2:  # it spans -100 to +100 points
            return "too few examples"
        return f"{100 * self.difference_low:+.1f} to {100 * self.difference_high:+.1f}"


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict | None  # None without a margin
    reason: str
    smallest_passing_margin: float | None  # points; None where no margin would pass
    larger_sample_could_settle: bool = False
    only_too_wide: bool = False  # inconclusive, although every headline's estimate is within the margin
    unchanged: bool = False  # every reply and verdict is the baseline's own
    settled: bool = False  # it is so clear that a sample may stop here


def judge(
    changes: Sequence[Change],
    missing_cells: Sequence[str],
    margin: float | None,
    sampled: bool,
    obstacle: str | None = None,
) -> Judgement:
    """The verdict on one suite's paired changes, with its reason.

    `margin` is in points. `sampled` says that the suite has examples that were not compared.
    `obstacle` is a reason, known already, why no margin could pass on any sample.
    """
    changes = [change for change in changes if change.decides]
    in_this_sample = in_the_way(changes, missing_cells)
    obstacle = obstacle or in_this_sample
    smallest = None if obstacle else _smallest_margin(changes)
    if margin is None:
        return Judgement(None, obstacle or "No margin was given.", smallest)

    floor, allowed = round(-margin / 100, 12), f"the margin of {margin:g}"
    if fallen := [change for change in changes if change.difference_high < floor]:
        worst = min(fallen, key=lambda change: (not change.is_headline, change.difference_high))
        others = f" So did {len(fallen) - 1} more of the figures." if len(fallen) > 1 else ""
        reason = f"{_stated(worst)}: it fell by more than {allowed}.{others}"
        return Judgement("regressed", reason, smallest, settled=True)
    holds = not in_this_sample and all(_clearly_holds(change, floor) for change in changes)
    if obstacle:
        return Judgement("inconclusive", obstacle, None, settled=holds)
    lowest = min(
        (change for change in changes if change.is_headline), key=lambda change: change.difference_low
    )
    if lowest.difference_low < floor:
        reason = f"{_stated(lowest)}: it may have fallen by more than {allowed}."
        within = all(change.difference >= floor for change in changes if change.is_headline)
        return Judgement("inconclusive", reason, smallest, sampled, only_too_wide=within)
    reason = f"No headline's interval reaches a drop of more than {allowed}."
    if doubtful := [change for change in changes if change.difference < floor and change.difference_high < 0]:
        worst = min(doubtful, key=lambda change: change.difference_high)
        reason += f" {_stated(worst)}: it fell, though perhaps by less than the margin."
    return Judgement("pass", reason, smallest, settled=holds)


def _clearly_holds(change: Change, floor: float) -> bool:
    """Whether a change is far enough above the floor for a run to stop early.

    Each look at a sample is a chance of a false pass, and a small one can hide one task's collapse.
    """
    if change.is_headline:
        return change.difference - EARLY_WIDENING * (change.difference - change.difference_low) >= floor
    return change.difference_low >= EARLY_TASK_MARGINS * floor


def in_the_way(changes: Sequence[Change], missing_cells: Sequence[str]) -> str | None:
    """Why no margin could let these changes pass, or None if one could."""
    if missing_cells:
        listed = ", ".join(missing_cells[:3]) + (" and others" if len(missing_cells) > 3 else "")
        return f"The candidate lacks {len(missing_cells)} of the baseline's cells: {listed}."
    if suspect := [change for change in changes if change.is_headline and change.candidate_suspect]:
        return (
            f"The candidate is suspect in {', '.join(c.name for c in suspect)}. {suspect[0].suspect_reason}"
        )
    if not any(change.is_headline for change in changes):
        return "The two sides have no scored example in common."
    return None


def _smallest_margin(changes: Sequence[Change]) -> float:
    """The smallest margin that would pass, in points, rounded up to a tenth."""
    lowest = min(
        change.difference_low if change.is_headline else change.difference_high for change in changes
    )
    return max(0, math.ceil(round(-1000 * lowest, 9))) / 10


def _stated(change: Change) -> str:
    return f"The change in {change.name} is {100 * change.difference:+.1f} points ({change.interval})"
