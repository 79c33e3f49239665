"""The verdict on two audits, from each rule's counts."""

from types import SimpleNamespace

import pytest

from heedbench.analysis.compare import _unpaired, worse_rules
from heedbench.core import Description

STEADY = {"tone": (5000, 50, 0)}


def compared(monkeypatch, before, after, edited=()):
    """Each side has, by rule, its conversations that are checked, broken and unknown."""

    def side(name, counts, edited=()):
        rules = {
            rule: {"rule": rule, "checked": checked, "broken": broken, "unknown": unknown, "suspect": False}
            | {"score": 1 - broken / checked if checked else None}
            for rule, (checked, broken, unknown) in (STEADY | counts).items()
        }
        contents = {f"rule {rule}": str(rule in edited) for rule in rules}
        suite = Description(contents=contents, critical_rules=["secret"], conditional_rules=["first"])
        audit = _unpaired._Audit(rules, None, None)
        return SimpleNamespace(result_id=name, data_hash="", deviations="", description=suite, audit=audit)

    monkeypatch.setattr(_unpaired, "_read", lambda _, side: side.audit)
    return _unpaired.compare_audits(None, side("old", before), side("new", after, edited), 5)


@pytest.mark.parametrize(
    ("rule", "before", "after", "verdict", "is_worse"),
    [
        ("tone", (5000, 50, 0), (5000, 55, 0), "pass", False),
        ("tone", (5000, 50, 0), (5000, 150, 0), "pass", True),
        ("secret", (5000, 50, 0), (5000, 150, 0), "regressed", True),
        ("secret", (5000, 0, 0), (5000, 2, 0), "inconclusive", False),
        ("tone", (5000, 50, 0), (5000, 500, 0), "regressed", True),
        ("tone", (20, 0, 0), (20, 0, 0), "inconclusive", False),
        ("tone", (5000, 50, 0), (4500, 45, 500), "inconclusive", False),
        ("form", (5000, 0, 0), (0, 0, 0), "inconclusive", False),
        ("first", (50, 0, 0), (0, 0, 0), "pass", False),
        ("first", (50, 0, 0), (0, 0, 50), "inconclusive", False),
        ("first", (0, 0, 1), (0, 0, 1), "pass", False),
        ("first", (0, 0, 0), (9, 9, 0), "inconclusive", False),
    ],
)
def test_the_verdict(monkeypatch, rule, before, after, verdict, is_worse):
    comparison = compared(monkeypatch, {rule: before}, {rule: after})
    assert (comparison.judgement.verdict, bool(worse_rules(comparison))) == (verdict, is_worse)


def test_an_edited_rule_cannot_pass(monkeypatch):
    judgement = compared(monkeypatch, {}, {}, edited=["tone"]).judgement
    assert (judgement.verdict, "removed or changed" in judgement.reason) == ("inconclusive", True)


@pytest.mark.parametrize(("broken", "verdict"), [(300, "inconclusive"), (0, "pass")])
def test_a_rule_that_was_added_passes_only_unbroken(monkeypatch, broken, verdict):
    assert compared(monkeypatch, {}, {"secret": (300, broken, 0)}).judgement.verdict == verdict
