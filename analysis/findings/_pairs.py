"""Comparing two results for a finding: where the new one is clearly higher, and what speaks against it."""

from dataclasses import dataclass
from math import hypot
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...core import Json
from ._results import Column, Result, SuiteResults, Tally, among, query
from ._rules import breaking
from ._wording import counted, named, with_interval


class Difference(NamedTuple):
    """The difference between two results in one figure, with its 95% interval."""

    column: Column
    value: float
    low: float
    high: float

    @property
    def points(self) -> str:
        return with_interval(self.value, self.low, self.high, " points")

    @property
    def numbers(self) -> Json:
        """The difference as keyword arguments for a `Finding`."""
        return {"value": self.value, "low": self.low, "high": self.high, "setting": self.column.setting}

    def __neg__(self) -> "Difference":
        return Difference(self.column, -self.value, -self.high, -self.low)


class RuleFall(NamedTuple):
    """A rule that is kept clearly less often in one setting."""

    rule: str
    setting: str
    kept: int
    checks: int
    old_kept: int
    old_checks: int


@dataclass(frozen=True)
class Pair:
    new: Result
    old: Result
    differences: list[Difference]  # new less old; the figure that ranks is first
    rule_falls: list[RuleFall]
    gain_is_unchecked: bool = False  # it comes mostly from verdicts that are neither kept nor broken

    @property
    def falls(self) -> list[str]:
        """Each rule and setting that is clearly worse, as words that follow "it"."""
        several = self.new.description.settings[1:]
        rules = [
            f"keeps {named(fall.rule)} less often{f' in {fall.setting}' if several else ''} "
            f"({fall.kept:,} of {fall.checks:,}, against {fall.old_kept:,} of {fall.old_checks:,})"
            for fall in self.rule_falls
        ]
        lower = sorted((found for found in self.differences if found.high < 0), key=lambda found: found.value)
        return [*(f"scores {(-found).points} lower {found.column.place}" for found in lower), *rules]

    @property
    def alarms(self) -> list[str]:
        """The new result's critical breaks and exceeded limits, as words that follow "it".

        They forbid calling it better, even if the old result has them too.
        """
        new, found = self.new, []
        for rule, tally in new.critical_breaks.items():
            before = self.old.tallies.get(rule, Tally()).broken
            more = " more often," if tally.broken > before > 0 else ""
            counts = f"in {counted(tally.broken, 'conversation')} against {before:,}"
            found.append(f"{breaking(new, rule)[1]}{more} {counts}")
        over = [rule for rule in new.rules_over_their_limit if rule not in new.critical_breaks]
        found += [f"exceeds the `max_broken` of {named(rule)}" for rule in over]
        return found

    @property
    def doubts(self) -> list[str]:
        """The other reasons to doubt the new result. A flaw that both share is left to the cautions."""
        new, old = self.new, self.old
        is_a_finalist = new.run["suite"].endswith(":held-out+finalist")  # only `improve` can prove its gain
        doubts = {
            "has no proved gain": is_a_finalist and new.run["verdict"] != "pass",
            "failed the gate": new.has_failed,
            "had another judge": not new.has_same_judge(old),
            "gains mostly where a rule has stopped applying, or was unknown": self.gain_is_unchecked,
            "is suspect": new.suspect_reason and not old.suspect_reason,
            "denies the right access code": set(new.denying_tasks) - set(old.denying_tasks),
            f"is {new.run['status']}": new.run["status"] != "complete",
        }
        return [words for words, applies in doubts.items() if applies]

    @property
    def reservations(self) -> list[str]:
        """All the alarms, falls and doubts. The gravest of each sort comes before the rest."""
        sorts = self.alarms, self.falls, self.doubts
        return [*(sort[0] for sort in sorts if sort), *(words for sort in sorts for words in sort[1:])]


def pair_of(db: DuckDBPyConnection, suite: SuiteResults, new: Result, old: Result) -> Pair:
    ids = {"new": new.id, "old": old.id}
    paired = {(row["figure"], row["setting"], row["task"]): row for row in query(db, "paired_figures", **ids)}
    differences = []
    for column in suite.columns:
        if row := paired.get(column[:3]):
            differences.append(Difference(column, row["value"], row["low"], row["high"]))
        elif (first := new.figure(column)) and (second := old.figure(column)):
            differences.append(_unpaired(column, first, second))
    wanted = {"runs": among([new, old])["runs"], "is_specification": suite.description.is_specification}
    falls = query(db, "rule_falls", **ids, **wanted) if new.tallies else []
    is_unchecked = False
    if suite.description.is_specification and any(found.low > 0 for found in differences):
        conditional = list(new.description.conditional_rules)
        [gains] = query(db, "gains", **ids, runs=wanted["runs"], conditional=conditional)
        is_unchecked = gains["unchecked"] > gains["mended"]
    return Pair(new, old, differences, [RuleFall(*row.values()) for row in falls], is_unchecked)


def _unpaired(column: Column, new: Json, old: Json) -> Difference:
    """The difference between two unpaired figures. Treating them as independent gives a wider interval."""
    width = hypot(*(max(row["high"] - row["value"], row["value"] - row["low"]) for row in (new, old)))
    change = new["value"] - old["value"]
    return Difference(column, change, max(change - width, -1), min(change + width, 1))
