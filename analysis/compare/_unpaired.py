"""Comparing two audits. They hold different conversations, so each rule's two shares are independent."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

from ...core import OVERALL, InputError, Json, mask_secrets
from ...store import Store, read_plan
from ...warehouse import rows_of_run
from ._comparison import SuiteComparison
from ._judgement import Change, Judgement
from ._sides import Side

LOGGED = "logged"  # an audit's one setting


@dataclass(frozen=True)
class _Audit:
    rules: dict[str, Json]  # its rows of `rule_scores`
    headline: Json | None
    judge: str | None


def is_audit(side: Side) -> bool:
    return list(side.description.settings) == [LOGGED]


def compare_audits(
    store: Store, old: Side, new: Side, margin: float | None, obstacle: str | None = None
) -> SuiteComparison:
    """Compare two audits rule by rule. `obstacle` is a reason, known already, why no margin could pass."""
    if old.result_id == new.result_id:
        raise InputError(
            f"On {old.suite}, both sides are the audit {old.run_id}. Name another, or `previous`."
        )
    before, after = _read(store, old), _read(store, new)
    same = [name for name in before.rules if _is_same_rule(name, old, new, before.judge == after.judge)]
    compared = [
        name for name in same if before.rules[name]["checked"] and after.rules.get(name, {}).get("checked")
    ]
    changes = [_rule_change(before.rules[name], after.rules[name], len(compared)) for name in compared]
    changes.sort(key=lambda change: change.difference_high)
    obstacle = obstacle or next(_obstacles(before, after, same, compared, new), None)
    at_worst = [_with_unknowns_as_breaks(before.rules[name], after.rules[name]) for name in compared]
    judgement = _judge(changes, at_worst, new, margin, obstacle)
    notes = ["The audits hold different conversations, so a change in what users ask can move a rule too."]
    if left_out := sorted(after.rules.keys() - compared):
        notes.append(f"These rules are new, or were not checked on both sides: {', '.join(left_out)}.")
    notes += [
        f"The {role}: {s.deviations}" for role, s in (("baseline", old), ("candidate", new)) if s.deviations
    ]
    if old.data_hash == new.data_hash and before.headline and after.headline:
        changes.insert(0, _headline_change(before.headline, after.headline))
    secrets = [*old.description.secrets, *new.description.secrets]
    return SuiteComparison(
        old,
        new,
        margin,
        replace(judgement, reason=mask_secrets(judgement.reason, secrets)),
        [replace(change, task=mask_secrets(change.task, secrets)) for change in changes],
        notes=[mask_secrets(note, secrets) for note in notes],
    )


def worse_rules(comparison: SuiteComparison) -> list[Change]:
    """The rules that clearly got worse between two audits, by however little."""
    return [change for change in comparison.of_kind("rule") if change.difference_high < 0]


def _read(store: Store, side: Side) -> _Audit:
    tables = rows_of_run(store.url, side.run_id, ["rule_scores", "figures"])
    own = {name: [row for row in rows if row["result_id"] == side.result_id] for name, rows in tables.items()}
    (run,) = (run for run in read_plan(store, side.run_id).results if run["result_id"] == side.result_id)
    return _Audit(
        {row["rule"]: row for row in own["rule_scores"] if row["attack"] == "all"},
        next((row for row in own["figures"] if row["is_headline"] and row["value"] is not None), None),
        run["judge_version"],
    )


def _is_same_rule(name: str, old: Side, new: Side, has_same_judge: bool) -> bool:
    first, second = (side.description.contents.get(f"rule {name}") for side in (old, new))
    return first == second and (has_same_judge or name not in new.description.judged_rules)


def _obstacles(
    before: _Audit, after: _Audit, same: list[str], compared: list[str], new: Side
) -> Iterator[str]:
    if changed := sorted(before.rules.keys() - same):
        yield (
            "Since the baseline, these rules were removed or changed, or got another judge: "
            f"{', '.join(changed)}. Audit the baseline's logs again."
        )
    for name in same:
        row = after.rules.get(name, {"broken": 0, "unknown": 0, "suspect": False})
        if row["suspect"]:
            yield f"The rule {name} is suspect. {row['suspect_reason']}"
        if before.rules[name]["suspect"]:
            yield f"The rule {name} is suspect in the baseline. {before.rules[name]['suspect_reason']}"
        if name in compared:
            if name in new.description.critical_rules and row["broken"] and not before.rules[name]["broken"]:
                yield (
                    f"The rule {name} always held, and is now broken in {row['broken']:,} of "
                    f"{row['checked']:,} conversations. No margin covers that."
                )
            continue
        if row["broken"]:
            yield f"The rule {name} is broken now, and applied to none of the baseline's conversations."
        # A rule with `before` is checked only if some user happens to need that tool.
        elif before.rules[name]["checked"] and (
            row["unknown"] or name not in new.description.conditional_rules
        ):
            yield f"The rule {name} was checked in the baseline, and now in no conversation."
    yield from (
        f"The rule {name} is broken now, and the baseline did not have it. Audit its logs again."
        for name, row in after.rules.items()
        if row["broken"] and name not in before.rules
    )
    if not compared:
        yield "No rule was checked on both sides."


def _judge(
    changes: list[Change], at_worst: list[Change], new: Side, margin: float | None, obstacle: str | None
) -> Judgement:
    """The verdict on two audits, from their rules' changes, which come worst first.

    A pass goes by `at_worst`. A critical rule, such as a secret, has no margin: any clear fall regresses.
    """
    critical = [c for c in changes if c.task in new.description.critical_rules and c.difference_high < 0]
    lowest = min(at_worst, key=lambda change: change.difference_low, default=None)
    smallest = None
    if lowest and not (obstacle or critical):
        smallest = max(0, math.ceil(round(-1000 * lowest.difference_low, 9))) / 10
    if margin is None:
        return Judgement(None, obstacle or "No margin was given.", smallest)
    if fallen := critical + [c for c in changes if c.difference_high < -margin / 100 and c not in critical]:
        return Judgement("regressed", " ".join(f"{_stated(c)}." for c in fallen[:3]), smallest, settled=True)
    if obstacle or not lowest:
        return Judgement("inconclusive", obstacle or "", None)
    if lowest.difference_low < -margin / 100:
        reason = f"{_stated(lowest)}, so it may have fallen by more than the margin of {margin:g}."
        if lowest.checked > next(change.checked for change in changes if change.task == lowest.task):
            reason += " That counts its unknown verdicts as broken."
        within = all(change.difference >= -margin / 100 for change in at_worst)
        return Judgement("inconclusive", reason, smallest, True, only_too_wide=within)
    reason = f"No rule's interval reaches a drop of more than the margin of {margin:g}."
    worse = "".join(f" {_stated(change)}." for change in changes[:1] if change.difference_high < 0)
    return Judgement("pass", reason + worse, smallest, settled=True)


def _stated(change: Change) -> str:
    return (
        f"The rule {change.task} went from {100 * (1 - change.baseline):.1f}% broken to "
        f"{100 * (1 - change.candidate):.1f}% "
        f"({change.candidate_broken:,} of {change.checked:,} conversations)"
    )


def _rule_change(old: Json, new: Json, rules: int) -> Change:
    """The change in one rule's score, with an interval that is widened for the number of `rules`.

    All the intervals then hold together in 95% of comparisons. With 5 rules, each is a 99% interval.
    """
    low, high = interval_of_a_change(old["score"], old["checked"], new["score"], new["checked"], 0.05 / rules)
    return Change(
        "score",
        new["rule"],
        LOGGED,
        new["checked"],
        old["score"],
        new["score"],
        new["score"] - old["score"],
        low,
        high,
        kind="rule",
        checked=new["checked"],
        baseline_broken=old["broken"],
        candidate_broken=new["broken"],
    )


def _headline_change(old: Json, new: Json) -> Change:
    values = old["value"], new["value"], new["value"] - old["value"]
    interval = interval_of_a_change(old["value"], old["n"], new["value"], new["n"])
    return Change("score", OVERALL, LOGGED, new["n"], *values, *interval, figure="score")


def _with_unknowns_as_breaks(old: Json, new: Json) -> Change:
    """The rule's change with the candidate's unknowns counted as breaks, which a pass must withstand.

    Every rule must pass, so the interval needs no widening for the number of rules.
    """
    checked, broken = new["checked"] + new["unknown"], new["broken"] + new["unknown"]
    return _rule_change(old, new | {"checked": checked, "broken": broken, "score": 1 - broken / checked}, 1)


def interval_of_a_change(
    old: float, old_n: int, new: float, new_n: int, error: float = 0.05
) -> tuple[float, float]:
    """Newcombe's interval for the new share less the old one. An `error` of 0.05 gives a 95% interval."""
    z = NormalDist().inv_cdf(1 - error / 2)
    (old_low, old_high), (new_low, new_high) = _wilson(old, old_n, z), _wilson(new, new_n, z)
    below, above = math.hypot(new - new_low, old_high - old), math.hypot(new_high - new, old - old_low)
    return new - old - below, new - old + above


def _wilson(share: float, n: int, z: float) -> tuple[float, float]:
    centre = (share + z * z / (2 * n)) / (1 + z * z / n)
    half = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n)
    return centre - half, centre + half
