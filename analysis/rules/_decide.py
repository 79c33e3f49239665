"""Deciding each rule, and asking again until nothing more would help."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from ._by_margin import Decision, by_margin
from ._critical import newly_broken
from ._evidence import Evidence, Repeat, Rows
from ._groups import groups_of, rows_by_check, rows_by_rule
from ._verdicts import Counts, RulesVerdict, RuleVerdict


def decide(evidence: Evidence, margin: float) -> RulesVerdict:
    """The verdict as things stand, and the conversations that could change it. `margin` is in points."""
    rules = rows_by_rule(evidence)
    decisions: dict[str, list[Decision]] = defaultdict(list)
    for group in groups_of(evidence, rules) if rules and not evidence.is_unchanged else ():
        decisions[group.rule].append(by_margin(evidence, group, margin / 100))
    for rule, rows in rules.items():
        for own in rows_by_check(evidence, rule, rows) if evidence.rules[rule].is_critical else ():
            if found := newly_broken(evidence, rule, own):
                decisions[rule].insert(0, found)
        plain = _without_a_fall(evidence, rule, rows)
        if plain.outcome != "pass" or not decisions[rule]:
            decisions[rule].insert(0, Decision(plain, set()))
        if evidence.rules[rule].doubt:  # verdicts that cannot be trusted show no fall either
            decisions[rule] = decisions[rule][:1]
    verdicts = sorted((_worst(own) for own in decisions.values()), key=lambda verdict: verdict.rank)
    return RulesVerdict(verdicts, _wanted([decision for own in decisions.values() for decision in own]))


def settle(evidence: Evidence, margin: float, ask: Callable[[list[Repeat]], None]) -> RulesVerdict:
    """Decide, and ask again, for as long as that can change the outcome.

    `ask` adds what it finds to the evidence. What it leaves out, as when a budget ends, is not asked twice.
    """
    tried: set[Repeat] = set()
    while (verdict := decide(evidence, margin)).wanted and tried.isdisjoint(verdict.wanted):
        tried.update(verdict.wanted)
        ask(verdict.wanted)
    return verdict


def _without_a_fall(evidence: Evidence, rule: str, rows: Rows) -> RuleVerdict:
    """A rule's verdict before any fall is measured: a pass, unless it is in doubt or always unknown."""
    old, new = Counts.of(evidence.baseline[rows]), Counts.of(evidence.candidate[rows])
    facts = evidence.rules[rule]
    doubt = facts.doubt
    if new.unknown and not new.checked:
        doubt = doubt or f"It is unknown in all {new.unknown:,} conversations. {facts.unknown_reason or ''}"
    if doubt:
        why = f"The rule {rule} cannot pass. {doubt}".strip()
        return RuleVerdict(rule, "inconclusive", why, old, new, len(rows), smallest_margin=None)
    why = "Its verdicts are the baseline's own." if evidence.is_unchanged else "It applied on neither side."
    return RuleVerdict(rule, "pass", why, old, new, len(rows))


def _worst(decisions: list[Decision]) -> RuleVerdict:
    verdicts = [decision.verdict for decision in decisions]
    margins = [verdict.smallest_margin for verdict in verdicts]
    smallest = None if None in margins else max(margin or 0 for margin in margins)
    return replace(min(verdicts, key=lambda verdict: verdict.rank), smallest_margin=smallest)


def _wanted(decisions: list[Decision]) -> list[Repeat]:
    """The conversations to hold next. A regression is confirmed first, and a sure one ends the asking."""
    if regressed := [decision for decision in decisions if decision.verdict.outcome == "regressed"]:
        wanted = min((decision.wanted for decision in regressed), key=len)
    elif any(verdict.smallest_margin is None and not own for verdict, own in decisions):
        wanted = set()  # no answer could bring a pass
    else:
        wanted = set().union(*(decision.wanted for decision in decisions))
    return sorted(wanted, key=lambda repeat: (repeat.sample, repeat.case[:4], repeat.is_baseline))
