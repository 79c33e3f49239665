"""What a single check found, and the wording of reasons."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ..core import Part, Score, Verdict

_LONGEST_QUOTE = 40


class Finding(NamedTuple):
    holds: bool
    reason: str


def either(holds: bool, if_so: str, if_not: str) -> Finding:
    return Finding(holds, if_so if holds else if_not)


def all_or_nothing(finding: Finding) -> Score:
    """The score of a checker that has no partial credit and no loose reading."""
    value = float(finding.holds)
    return Score(value, None, finding.reason, [Part("strict", value)])


def quoted(text: str, length: int = _LONGEST_QUOTE) -> str:
    """A short excerpt. `repr` escapes control characters and lone surrogates, which Parquet cannot hold."""
    return repr(text if len(text) <= length else text[:length] + "…")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def summary(verdicts: Sequence[Verdict], noun: str) -> str:
    """A reason that says how many rules were followed, and why each broken one was not."""
    faults = [
        f"{verdict.instruction} ({verdict.reason})" for verdict in verdicts if verdict.followed is False
    ]
    applying = sum(verdict.followed is not None for verdict in verdicts)
    tally = f"meets {applying - len(faults)} of {counted(applying, noun)}"
    return f"{tally}; fails {', '.join(faults)}" if faults else tally


def score_verdicts(verdicts: Sequence[Verdict]) -> Score:
    """A score with two components: `all` is 1 if no rule is broken, and `share` counts each rule.

    Rules that do not apply are left out, and so is an answer to which none applies.
    """
    verdicts = [v if v.followed is None else v._replace(followed=bool(v.followed)) for v in verdicts]
    followed = [verdict.followed for verdict in verdicts if verdict.followed is not None]
    kept = float(all(followed))
    parts = [Part("all", kept), Part("share", fmean(followed), len(followed))] if followed else []
    return Score(kept, None, summary(verdicts, "rule"), parts, verdicts)
