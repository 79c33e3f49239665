"""Where the report shows each finding. The findings themselves all come from the analysis."""

from ...analysis.findings import Finding, Result

FEWEST_OPENING = 5
_OPENING_KINDS = ("passed", "suspect", "leader", "score")
_LABELS_OF_ALL = {
    "not_passed": "did not pass",
    "leak": "leaked",
    "forbidden_call": "forbidden call",
    "incomplete": "incomplete",
    "passed": "passed",
    "suspect": "suspect",
}
_LABELS_OF_A_GOOD_SUBJECT = {"leader": "ahead", "change": "better"}


def opening(findings: list[Finding]) -> list[Finding]:
    """The findings on the first screen: the top few, every alarm, and each suite's main conclusion."""
    return [
        finding
        for place, finding in enumerate(findings)
        if place < FEWEST_OPENING or finding.tone == "alarm" or finding.kind in _OPENING_KINDS
    ]


def labels_of(result: Result, findings: list[Finding]) -> dict[str, str]:
    """The words beside a result's name, each with its tone."""
    labels = {}
    for finding in findings:
        is_subject = finding.result_ids[0] == result.id
        if finding.kind in _LABELS_OF_ALL and result.id in finding.result_ids:
            labels[_LABELS_OF_ALL[finding.kind]] = finding.tone
        elif finding.kind in _LABELS_OF_A_GOOD_SUBJECT and finding.tone == "good" and is_subject:
            labels[_LABELS_OF_A_GOOD_SUBJECT[finding.kind]] = finding.tone
    if result.rules_over_their_limit:
        labels["over a rule's limit"] = "alarm"
    if result.denying_tasks:
        labels["denies the right code"] = "caution"
    return labels
