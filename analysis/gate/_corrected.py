"""Comparing judged rules with a baseline by their corrected scores, where both sides have one."""

from dataclasses import replace
from math import ceil, hypot

from ...core import mask_secrets
from ...labels import Assessor, Corrected
from ...store import Store
from ..compare import WORST_FIRST, Judgement, Side


def with_corrections(store: Store, old: Side, new: Side, margin: float | None, found: Judgement) -> Judgement:
    """The worst of `found` and the verdicts on each judged rule's corrected scores.

    `found` went by the judge's verdicts. It still counts, since only they show a fall under one attack.
    """
    rules = [rule for rule in new.description.judged_rules if rule in old.description.judged_rules]
    if margin is None or found.unchanged or not rules or not (assessor := Assessor(store)).labels.given:
        return found
    sides = [assessor.rules_of(side.result_id) for side in (old, new)]
    verdicts, notes = [found], []
    for rule in rules:
        before, after = (side[rule].corrected if rule in side else None for side in sides)
        if before and after:
            verdicts.append(_by_corrected_scores(rule, before, after, margin))
        elif before or after:
            notes.append(
                f"The rule {rule} is compared by the judge's verdicts, "
                f"since only the {'baseline' if before else 'candidate'} has a corrected score."
            )
    verdicts.sort(key=lambda own: (WORST_FIRST.index(own.verdict or "pass"), own.only_too_wide))
    worst, margins = verdicts[0], [own.smallest_passing_margin for own in verdicts]
    reasons = [own.reason for own in verdicts if own is not found or own.verdict != "pass" or own is worst]
    return replace(
        worst,
        reason=mask_secrets(" ".join(reasons + notes), [*old.description.secrets, *new.description.secrets]),
        smallest_passing_margin=None if None in margins else max(own or 0 for own in margins),
    )


def _by_corrected_scores(rule: str, old: Corrected, new: Corrected, margin: float) -> Judgement:
    """The verdict on one rule from its two corrected scores, with Newcombe's interval for the change.

    For the largest possible fall, `unsure` labels count as kept in the baseline and as broken in the
    candidate. For the smallest, they count the other way round.
    """
    fall = 100 * (old.if_unsure_kept - new.value)
    most = fall + 100 * hypot(old.high - old.if_unsure_kept, new.value - new.low)
    least = 100 * (old.value - new.if_unsure_kept - hypot(old.value - old.low, new.high - new.if_unsure_kept))
    smallest = max(0, ceil(10 * most) / 10)
    stated = (
        f"Corrected by labels on both sides, the rule {rule} went from {100 * old.value:.1f} to "
        f"{100 * new.value:.1f}, a change of {-most:+.1f} to {-least:+.1f} points"
    )
    if least > margin:
        return Judgement("regressed", f"{stated}.", smallest)
    if most < margin:
        return Judgement("pass", f"{stated}.", smallest)
    reason = f"{stated}, so it may have fallen by the margin of {margin:g}. More labels would narrow that."
    return Judgement("inconclusive", reason, smallest, only_too_wide=fall < margin)
