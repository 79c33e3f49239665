"""Whether a rule fell by the margin in one group of cases, and what to ask if that is not yet known."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ._evidence import Evidence, Repeat, in_common
from ._fall import Fall, Falls
from ._groups import Group
from ._verdicts import Counts, RuleVerdict

# In standard errors, chosen with benchmarks/rule_gate.py. They allow for deciding again after each round.
TO_PASS = 1.95
TO_PASS_A_PART = 1.65  # for a group with an allowance, such as a setting or an attack
LIKELY = 1.65
CLEAR = 2.6
SURE = 3.3  # a fall that is this clear is not asked again

GROWTH = 1.25  # of a group's samples, from one round to the next
BASELINE_SHARE = 0.5  # of the candidate's samples: a rule that fell is noisier than it was
MOST_CONVERSATIONS = 560  # of one group on one side, though each case may have FEWEST_TO_GIVE_UP samples
FEWEST_TO_GIVE_UP = 4
MOST_SAMPLES = 100  # of one case
REPEATS_TO_BE_STEADY = 12


class Decision(NamedTuple):
    verdict: RuleVerdict
    wanted: set[Repeat]


def by_margin(evidence: Evidence, group: Group, margin: float) -> Decision:
    """The verdict on one group of cases, and what to ask again. `margin` is a share, from 0 to 1."""
    old, new = in_common(evidence.baseline[group.rows]), in_common(evidence.candidate[group.rows])
    counts = Counts.of(old), Counts.of(new)
    verdict = RuleVerdict(
        group.rule, "inconclusive", "", *counts, len(group.rows), group.setting, group.attack
    )
    if not (old.size and new.size):
        why = f"The rule {group.rule} has cases that only one side was asked."
        wanted = evidence.lacking(False, group.rows, 1)
        return Decision(replace(verdict, why=why, smallest_margin=None), wanted)
    falls = Falls.between(old, new, evidence.conditional[group.rows])
    if falls is None:
        return Decision(replace(verdict, outcome="pass", why="It is unknown on both sides."), set())

    asked, is_clear = new.shape[1], _is_clear(evidence, group, falls, margin)
    is_steady = _is_steady(evidence, falls, *new.shape)
    needed = max(_margin_needed(fall, group) for fall in falls.at_worst)
    needed = max(needed, falls.least.size) if is_clear else needed
    verdict = replace(verdict, smallest_margin=max(0, 100 * needed))
    went = f"The rule {group.rule} went from {_share(counts[0])} broken to {_share(counts[1])}{group.place}"
    allowed = f"the margin of {100 * margin:g}"
    if is_clear and _over(falls.least.size, margin):
        is_sure = is_steady or falls.least.shows_across_cases(SURE)
        is_sure = is_sure or (asked > 1 and falls.least.low(SURE) > 0)
        samples = min(_most_samples(group), math.ceil(GROWTH * asked))
        wanted = set() if is_sure else _more(evidence, group, falls, samples)
        why = f"{went}: it fell by more than {allowed}."
        return Decision(replace(verdict, outcome="regressed", why=why), wanted)
    if _over(margin, needed) or needed <= 0:
        return Decision(replace(verdict, outcome="pass", why=f"{went}, which is within {allowed}."), set())

    samples = _next_samples(evidence, group, falls, margin, asked, is_steady)
    why = _doubt(evidence, group, falls, verdict) or (
        f"{went}, and asking again gave the same. Too few cases changed to call it a clear fall: "
        "mend them, or add more like them."
        if is_steady and falls.seen.size > 0
        else f"{went}: it may have fallen by {allowed} or more."
    )
    within = all(_over(margin, fall.size - group.allowance) for fall in falls.at_worst)
    wanted = _more(evidence, group, falls, samples) if samples else set()
    return Decision(replace(verdict, why=why, only_too_wide=within), wanted)


def _over(share: float, other: float) -> bool:
    """Whether `share` exceeds `other`, ignoring float error, so that 2 cases of 40 are exactly 5 points."""
    return round(share - other, 9) > 0


def _share(counts: Counts) -> str:
    return f"{counts.broken:,} of {counts.checked:,}"


def _margin_needed(fall: Fall, group: Group) -> float:
    if group.allowance:
        return fall.high(TO_PASS_A_PART) - group.allowance
    # Where many cases got worse for good, it is luck if their count stays just short of the margin.
    across_cases = fall.size + TO_PASS * fall.spread if fall.shows_across_cases(LIKELY) else -1
    return max(fall.high(TO_PASS) + fall.half_a_conversation, across_cases)


def _is_clear(evidence: Evidence, group: Group, falls: Falls, margin: float) -> bool:
    """Whether the rule fell by more than chance explains.

    At temperature 0 any edit flips a few cases or messages for good, so the fall must be spread over many.
    Above 0, it is also enough that repeats put the fall surely over the margin and the group's allowance.
    """
    fall = falls.least
    if evidence.is_sampled and fall.low(SURE) > margin + group.allowance:
        return True
    if not fall.shows_across_cases(CLEAR):
        return False
    messages = evidence.messages[group.rows[falls.counted]]
    by_message = np.bincount(messages, fall.by_case)[np.unique(messages)]
    return bool((by_message > 0).mean() > 0.5 or by_message.sum() > CLEAR * np.linalg.norm(by_message))


def _is_steady(evidence: Evidence, falls: Falls, cases: int, samples: int) -> bool:
    """Whether the cases were asked again, and each came out as before."""
    noise = sum(
        fall.candidate_noise + (fall.baseline_noise if evidence.may_ask_baseline else 0)
        for fall in falls.at_worst
    )
    return not noise and cases * (samples - 1) >= REPEATS_TO_BE_STEADY


def _next_samples(
    evidence: Evidence, group: Group, falls: Falls, margin: float, samples: int, is_steady: bool
) -> int | None:
    """How many samples each case should have after the next round. None where more would not help."""
    cases, limit = len(group.rows), margin + group.allowance
    errors = TO_PASS_A_PART if group.allowance else TO_PASS
    most = _most_samples(group)
    # The lowest bound that more asking could reach. A baseline that may not be asked keeps its noise.
    at_best = max(f.size if evidence.may_ask_baseline else f.high_at_best(errors) for f in falls.at_worst)
    if group.allowance == 0:
        worse = [fall for fall in falls.at_worst if is_steady and fall.shows_across_cases(LIKELY)]
        at_best = max([at_best, *(fall.size + errors * fall.spread for fall in worse)])
    if samples >= most or (is_steady and not _over(limit, at_best)):
        return None
    with_no_break = errors**2 * (1 / limit - 1) / cases if limit else 0
    return min(most, math.ceil(max(GROWTH * samples, with_no_break)))


def _most_samples(group: Group) -> int:
    return min(MOST_SAMPLES, max(FEWEST_TO_GIVE_UP, MOST_CONVERSATIONS // len(group.rows)))


def _more(evidence: Evidence, group: Group, falls: Falls, samples: int) -> set[Repeat]:
    """The conversations to hold so that the candidate has `samples` of each case, and the baseline its share.

    The baseline is not asked where the two sides agree in every case.
    """
    wanted = evidence.lacking(False, group.rows, samples)
    if evidence.may_ask_baseline and any(fall.spread for fall in falls.at_worst):
        wanted |= evidence.lacking(True, group.rows, math.ceil(BASELINE_SHARE * samples))
    return wanted


def _doubt(evidence: Evidence, group: Group, falls: Falls, verdict: RuleVerdict) -> str | None:
    """Why the group cannot pass, if the cause is unknown verdicts or a rule that stopped applying."""
    old, new, name = verdict.baseline, verdict.candidate, group.rule
    seen, with_unknowns, with_dropouts = (fall.size for fall in (falls.seen, *falls.at_worst))
    if with_unknowns > seen and with_unknowns - seen >= with_dropouts - with_unknowns:
        rule = evidence.rules.get(name)
        return (
            f"The rule {name} is unknown in {new.unknown:,} of {new.conversations:,} conversations"
            f"{group.place}, "
            f"and would not pass if those broke it. {(rule and rule.unknown_reason) or ''}"
        ).strip()
    if with_dropouts - with_unknowns > max(0, seen):
        return (
            f"The rule {name} does not apply to {new.not_applicable:,} of {new.conversations:,} conversations"
            f"{group.place}, against {old.not_applicable:,} of {old.conversations:,} before. "
            "If they end in a call, give that tool a `returns`, so that a reply follows."
        )
    return None
