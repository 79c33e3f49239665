"""The limits that hold with or without a baseline: a floor for the headlines, and `max_broken`."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core import OVERALL, Description, Json, mask_secrets
from ..compare import SuiteComparison


@dataclass(frozen=True)
class Breach:
    kind: str  # task or rule
    name: str
    setting: str | None  # None for all of them
    reason: str
    certain: bool  # no larger sample could undo it
    only_possible: bool = False  # it rests on verdicts that are unknown or suspect


def headline_figures(figures: list[Json], suite: Description) -> list[Json]:
    """A result's rows of `figures` that a gate looks at, overall and by task."""
    names = {mean.name for mean in suite.means if mean.headline}
    return [
        row for row in figures if row["figure"] in names and (suite.shows_tasks or row["task"] == OVERALL)
    ]


def floored(figures: list[Json]) -> list[Json]:
    """The figures that the floor applies to: the headlines, or the tasks in a setting that has none."""
    whole = {(r["figure"], r["setting"]) for r in figures if r["is_headline"] and r["value"] is not None}
    return [
        row
        for row in figures
        if row["value"] is not None and row["is_headline"] == ((row["figure"], row["setting"]) in whole)
    ]


def below_floor(figures: list[Json], rules: list[Json], floor: float) -> Iterator[Breach]:
    """A breach for each figure that is under the floor or suspect. Unknown verdicts count as not kept."""
    if not (rows := floored(figures)):
        yield Breach("task", OVERALL, None, "There is no score to hold against the floor.", False)
    for row in rows:
        name, place = f"{row['task']} {row['setting']}", ("task", row["task"], row["setting"])
        if round(100 * row["value"], 9) < floor:
            reason = (
                f"The {row['figure']} in {name} is {100 * row['value']:.1f}, under the floor of {floor:g}."
            )
            if cure := _cure([rule for rule in rules if rule["setting"] == row["setting"]]):
                reason += f" It counts unknown verdicts as broken. {cure}"
            yield Breach(*place, reason, 100 * row["high"] < floor)
        elif row["suspect"]:
            yield Breach(*place, f"The {row['figure']} in {name} is suspect. {row['suspect_reason']}", False)
    yield from _below_floor_when_corrected(rules, floor)


def _below_floor_when_corrected(rules: list[Json], floor: float) -> Iterator[Breach]:
    """A breach for each rule whose corrected score puts its setting under the floor.

    A headline counts the conversations that keep every rule. If 10% truly break one, it is 90 at most.
    """
    for row in (row for row in rules if row["corrected"] is not None):
        setting = row["setting"]
        total = max(other["checked"] + other["unknown"] for other in rules if other["setting"] == setting)
        cap, highest = (
            100 - 100 * (1 - row[end]) * row["checked"] / total for end in ("corrected", "corrected_high")
        )
        if round(cap, 9) < floor:
            reason = (
                f"Corrected by labels, the score in {setting} is about {cap:.1f} at most, "
                f"under the floor of {floor:g}."
            )
            yield Breach("task", OVERALL, setting, reason, highest < floor, only_possible=highest >= floor)


def broken_too_often(rules: list[Json], suite: Description, corrected: dict[str, float]) -> Iterator[Breach]:
    """A breach for each rule that is, or may be, broken more often than its `max_broken`.

    `rules` are a result's rows of `rule_scores` for all attacks together.
    `corrected` has the score of each rule that labels correct.
    """
    for rule, most in suite.max_broken.items():
        own = [row for row in rules if row["rule"] == rule]
        counts = ("broken_after_labels", "unknown", "unsure")
        broken, unknown, unsure = (sum(row[count] for row in own) for count in counts)
        likely = round((1 - corrected.get(rule, 1)) * sum(row["checked"] for row in own))
        counted = (
            f"The rule {rule} is broken in {broken:,} of {sum(r['checked'] for r in own):,} conversations"
        )
        if any(row["labelled"] for row in own):
            counted += ", going by labels where there are any"
        if broken > most:
            reason = f"{counted}, and max_broken is {most}."
        elif broken + unknown > most:
            reason = f"{counted} and unknown in {unknown:,} more, and max_broken is {most}. {_cure(own)}"
        elif broken + unknown + unsure > most:
            reason = f"{counted}. The label is unsure in {unsure:,} more, and max_broken is {most}."
        elif likely + unknown > most:
            reason = f"{counted}. Its corrected score means about {likely:,}, and max_broken is {most}."
        elif doubt := next((row["suspect_reason"] for row in own if row["suspect"]), None):
            reason = f"The rule {rule} has a max_broken, and is suspect. {doubt}"
        else:
            continue
        is_shown = broken > most
        yield Breach(
            "rule", rule, None, mask_secrets(reason, suite.secrets), is_shown, only_possible=not is_shown
        )


def broken_when_asked_again(comparison: SuiteComparison, suite: Description) -> Iterator[Breach]:
    """A breach for each rule with `max_broken: 0` that the candidate broke, counting the gate's repeats.

    0 means never. A higher limit is a count for one run, which repeats would inflate, so it is skipped.
    """
    for rule in sorted(comparison.evidence.broken_by_candidate if comparison.evidence else ()):
        if suite.max_broken.get(rule) == 0:
            reason = f"The rule {rule} broke when its cases were asked again, and max_broken is 0."
            yield Breach("rule", rule, None, mask_secrets(reason, suite.secrets), True)


def _cure(rules: list[Json]) -> str:
    """The advice on making verdicts known, from the rule that has the most unknown ones. It may be empty."""
    most = max(rules, key=lambda row: row["unknown"], default=None)
    return (most["unknown_reason"] or "") if most else ""
