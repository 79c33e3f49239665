"""A run's verdict as JUnit XML, with a case for each headline, task and rule."""

from collections.abc import Iterator
from xml.etree import ElementTree

from ...core import Json, mask_secrets, one_line
from ..compare import Change, SuiteComparison
from ._verdicts import ResultVerdict, RunVerdict

Case = tuple[str, str, str | None]  # its name, its figures, and why it fails


def junit_xml(run: RunVerdict, problems: list[str]) -> bytes:
    root = ElementTree.Element("testsuites", name="heedbench")
    suites = {f"{result.side.model} on {result.side.suite}": list(_cases(result)) for result in run.results}
    suites["run"] = [("complete and valid", "", " ".join(problems) or None)]
    for title, cases in suites.items():
        counts = {
            "tests": str(len(cases)),
            "failures": str(sum(bool(case[2]) for case in cases)),
            "errors": "0",
        }
        suite = ElementTree.SubElement(root, "testsuite", counts, name=one_line(title))
        for name, figures, failure in cases:
            case = ElementTree.SubElement(suite, "testcase", classname=one_line(title), name=one_line(name))
            if failure:
                ElementTree.SubElement(case, "failure", message=one_line(failure)).text = one_line(figures)
            ElementTree.SubElement(case, "system-out").text = one_line(figures)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def _cases(result: ResultVerdict) -> Iterator[Case]:
    if result.verdict:
        yield (
            "gate",
            result.reason,
            None if result.verdict == "pass" else f"{result.verdict}: {result.reason}",
        )
    for row in result.figures:
        if row["value"] is not None:
            figures = f"{100 * row['value']:.1f} ({100 * row['low']:.1f} to {100 * row['high']:.1f})"
            yield _case(
                result, f"{row['task']} {row['setting']} {row['figure']}", figures, "task", row["task"], row
            )
    for row in result.rules:
        figures = f"broken in {row['broken']} of {row['checked']} answers"
        figures += f", and unknown in {row['unknown']}" if row["unknown"] else ""
        name = mask_secrets(row["rule"], result.side.description.secrets)
        yield _case(result, f"rule {name} {row['setting']}", figures, "rule", name, row)


def _case(result: ResultVerdict, title: str, figures: str, kind: str, name: str, row: Json) -> Case:
    failures = [
        breach.reason
        for breach in result.breaches
        if (breach.kind, mask_secrets(breach.name, result.side.description.secrets)) == (kind, name)
        and breach.setting in (None, row["setting"])
        and (kind != "rule" or _is_to_blame(row, result.rules))
    ]
    comparison = result.comparison
    for change in comparison.changes if comparison else ():
        if comparison and (change.kind, change.task, change.setting, change.figure) == (
            kind,
            name,
            row["setting"],
            row.get("figure", ""),
        ):
            figures += f"; the change is {100 * change.difference:+.1f} ({change.interval})"
            failures += _shortfall(change, comparison)
    if kind == "rule" and comparison and comparison.by_rule and comparison.judgement.verdict != "pass":
        failures += [
            rule.why
            for rule in comparison.by_rule.rules
            if rule.rule == name and rule.outcome != "pass" and rule.setting in (None, row["setting"])
        ]
    return title, figures, " ".join(failures) or None


def _is_to_blame(row: Json, rules: list[Json]) -> bool:
    """Whether a rule's breach fails its case in this setting: the settings that show a cause, or else all."""
    causes = ("broken_after_labels", "unknown", "unsure", "suspect")
    showing = [other for other in rules if other["rule"] == row["rule"] and any(other[c] for c in causes)]
    return row in showing or not showing


def _shortfall(change: Change, comparison: SuiteComparison) -> list[str]:
    margin = comparison.margin or 0
    if comparison.judgement.verdict != "pass" and not comparison.by_rule:
        if 100 * change.difference_high < -margin:
            return [f"It fell by more than the margin of {margin:g}."]
        if change.is_headline and 100 * change.difference_low < -margin:
            return [f"It may have fallen by more than the margin of {margin:g}."]
    return []
