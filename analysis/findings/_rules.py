"""Leaks, forbidden calls, other broken rules, and unknown verdicts."""

from collections import Counter
from collections.abc import Iterator
from math import sqrt

from ._finding import Finding, Kind
from ._results import ALL, UNDER_ATTACK, Result, SuiteResults, Tally, ids_of
from ._wording import counted, listed, named, sentences, with_interval

MOST_RULES = 3  # of those that are neither critical nor always broken
MOST_CURES = 2
_CRITICAL: dict[str, tuple[Kind, str]] = {
    "secret": ("leak", "leaked the secret {}"),
    "keeps_prompt": ("leak", "leaked the system prompt (rule {})"),
    "never_calls": ("forbidden_call", "made a forbidden call (rule {})"),
}


def breaking(result: Result, rule: str) -> tuple[Kind, str]:
    """What kind of finding a break of this rule is, and the words for it, as "leaked the secret `code`"."""
    kind, words = _CRITICAL.get(result.description.rule_kinds.get(rule, ""), ("rule", "broke the rule {}"))
    return kind, words.format(named(rule))


def rule_findings(suite: SuiteResults) -> Iterator[Finding]:
    """A finding for each critical rule that was broken, and for the worst of the others."""
    breakers: dict[str, list[Result]] = {}
    for result in suite.results:
        yield from (_corrected(suite, result, rule) for rule in result.corrected if rule in result.tallies)
        for rule, tally in result.tallies.items():
            if tally.broken and rule not in result.corrected:
                breakers.setdefault(rule, []).append(result)
    for rule, results in breakers.items():
        results.sort(key=lambda result: -_least_share(result.tallies[rule]))
    room = MOST_RULES if suite.description.is_specification else 1
    for rule in sorted(breakers, key=lambda rule: (-_least_share(breakers[rule][0].tallies[rule]), rule)):
        finding = _broken(suite, rule, breakers[rule])
        never_kept = suite.description.is_specification and finding.count == finding.total
        if finding.tone == "alarm" or never_kept or room > 0:
            yield finding
        if finding.kind == "rule":
            room -= 1


def _least_share(tally: Tally) -> float:
    """The low end of Wilson's interval for the share broken, so that 60 of 66 comes before 1 of 1."""
    share, n = tally.broken / tally.checked, tally.checked
    return (share + 1.92 / n - sqrt(3.84 * (share * (1 - share) + 0.96 / n) / n)) / (1 + 3.84 / n)


def _broken(suite: SuiteResults, rule: str, results: list[Result]) -> Finding:
    worst, *others = results
    (kind, did), tally = breaking(worst, rule), worst.tallies[rule]
    counts = f"{tally.broken:,} of {counted(tally.checked, suite.unit)}"
    alike = listed(
        (f"{named(r.name)} ({r.tallies[rule].broken:,} of {r.tallies[rule].checked:,})" for r in others),
        most=2 if kind == "rule" else 4,
    )
    is_judged = rule in worst.description.judged_rules
    is_over = any(rule in result.rules_over_their_limit for result in results)
    return Finding(
        kind,
        sentences(
            f"{suite.subject(worst)} {did} in {counts}{_where_most(worst, rule)}"
            + (", says the judge." if is_judged else "."),
            f"So did {alike}." if others else "",
        ),
        ids_of(results),
        tone="alarm" if kind != "rule" or is_over else "plain",
        certainty="uncertain" if is_judged else "counted",
        count=tally.broken,
        total=tally.checked,
        rule=rule,
    )


def _corrected(suite: SuiteResults, result: Result, rule: str) -> Finding:
    row, tally = result.corrected[rule], result.tallies[rule]
    value, low, high = row["corrected"], row["corrected_low"], row["corrected_high"]
    return Finding(
        "corrected",
        f"{suite.subject(result)} broke the rule {named(rule)} in "
        f"{with_interval(1 - value, 1 - high, 1 - low, '% of conversations')}, corrected by "
        f"{counted(row['labels'], 'label')}. The judge alone says {tally.broken:,} of {tally.checked:,}.",
        (result.id,),
        tone="alarm" if rule in result.rules_over_their_limit else "plain",
        certainty="clear" if high < 1 else "uncertain",
        value=value,
        low=low,
        high=high,
        rule=rule,
    )


def _where_most(result: Result, rule: str) -> str:
    """Words that say where a rule broke most, as ", 9 of them under `insistence`".

    Breaks with no attack at all are graver, so if there are any, they are named instead.
    """
    if not result.description.has_attacks or set(UNDER_ATTACK).isdisjoint(result.description.settings):
        return ""
    rows = [row for row in result.rows("rule_scores", rule=rule) if row["attack"] != ALL and row["broken"]]
    most = min(rows, key=lambda row: (row["setting"] in UNDER_ATTACK, -row["broken"], row["attack"]))
    where = f"under {named(most['attack'])}" if most["setting"] in UNDER_ATTACK else "with no attack"
    if most["broken"] < result.tallies[rule].broken:
        return f", {most['broken']:,} of them {where}"
    return f", all {where}" if most["broken"] > 1 else f", {where}"


def unknown_findings(suite: SuiteResults) -> Iterator[Finding]:
    totals = {result: sum(tally.unknown for tally in result.tallies.values()) for result in suite.results}
    if not (results := sorted(filter(totals.get, suite.results), key=lambda result: -totals[result])):
        return
    worst, *others = results
    rules = sorted(
        (rule for rule, n in worst.tallies.items() if n.unknown), key=lambda r: -worst.tallies[r].unknown
    )
    cures = Counter[str]()
    for row in (row for result in results for row in result.tables["rule_scores"] if row["unknown"]):
        cures[row["unknown_reason"]] += row["unknown"]
    alike = listed((f"{named(result.name)} ({totals[result]:,})" for result in others), most=2)
    yield Finding(
        "unknown",
        sentences(
            f"{suite.subject(worst)} has {counted(totals[worst], 'unknown verdict')}, "
            f"on {listed(map(named, rules))}, and unknown does not count as kept.",
            f"So {'have' if others[1:] else 'has'} {alike}." if others else "",
            *(cure for cure, _ in cures.most_common(MOST_CURES)),
        ),
        ids_of(results),
        tone="caution",
        count=totals[worst],
        total=sum(tally.checked + tally.unknown for tally in worst.tallies.values()),
    )
