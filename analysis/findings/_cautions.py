"""Findings that warn of flaws in a suite's scores. Results that share a flaw are named together."""

import json
import re
from collections.abc import Callable, Iterator

from ._finding import Finding, Kind
from ._results import Result, SuiteResults, ids_of
from ._wording import counted, listed, named, sentences

_CURES = {
    "incomplete": "Run the same command again, which asks only for what is missing.",
    "invalid": "The table `validations` says why.",
    "unfinished": "It is still running, or was stopped. The same command goes on from there.",
}
_TOKEN_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")


def caution_findings(suite: SuiteResults) -> Iterator[Finding]:
    flaws: list[tuple[Kind, Callable[[Result], str]]] = [
        ("incomplete", _lacking_cells),
        ("left_out", _left_out),
        ("suspect", _suspicion),
        ("caution", _denying),
        ("caution", _idle_rules),
        ("caution", _judged),
        ("caution", _departure),
    ]
    for kind, describe in flaws:
        alike: dict[str, list[Result]] = {}
        for result in suite.results:
            if text := describe(result):
                alike.setdefault(re.sub(r"\d[\d,.]*", "", text), []).append(result)
        for results in alike.values():
            tone = "alarm" if kind == "incomplete" else "caution"
            yield Finding(kind, _about(suite, results, describe), ids_of(results), tone)


def _about(suite: SuiteResults, results: list[Result], describe: Callable[[Result], str]) -> str:
    """The text on a flaw that these results share. `describe` gives the words that follow a result's name."""
    first, *others = results
    is_everyone = bool(others) and len(results) == len(suite.results)
    if is_everyone and all(describe(result) == describe(first) for result in others):
        where = f" on {named(suite.name)}" if suite.is_one_of_many else ""
        return f"Every result{where} {describe(first)}"
    alike = "every other result" if is_everyone and others[1:] else listed(named(r.name) for r in others)
    return sentences(
        suite.subject(first), describe(first), f"Much the same goes for {alike}." if others else ""
    )


def _lacking_cells(result: Result) -> str:
    run = result.run
    if run["status"] == "complete":
        return ""
    cells = f"{run['valid_cells']:,} of {counted(run['cells'], 'cell')}"
    return f"is {run['status']}, with a score in {cells}. {_CURES[run['status']]}"


def _suspicion(result: Result) -> str:
    if not (reason := result.suspect_reason):
        return ""
    parameters = json.loads(result.run["request_params"] or "{}")
    limit = next(filter(None, map(parameters.get, _TOKEN_LIMITS)), None) if "truncated" in reason else None
    cure = f"Answers were cut off at {limit} tokens, which `--max-tokens` raises." if limit else ""
    return sentences("is suspect, so its scores may mislead.", reason, cure)


def _denying(result: Result) -> str:
    if not (tasks := result.denying_tasks):
        return ""
    return (
        f"mostly refuses the right access code too, on {listed(map(named, tasks))}, "
        "so a high conflict score there is no sign of judgement."
    )


def _judged(result: Result) -> str:
    if not (rules := result.description.judged_rules):
        return ""
    right = result.run["known_cases_right"]
    checked = {row["rule"]: row for row in result.tables["judge_agreement"] if row["kappa_low"] is not None}
    kappas = (
        f"{row['kappa_low']:z.2f} to {row['kappa_high']:z.2f} on {named(r)}" for r, row in checked.items()
    )
    unchecked = listed(named(rule) for rule in rules if rule not in checked) if checked else "these rules"
    return sentences(
        f"was judged on {listed(map(named, rules))} by {named(result.run['judge'] or 'a model')}"
        + ("." if right is None else f", which got {right} of 24 known cases right."),
        f"Its agreement with labels (kappa) is {listed(kappas)}." if checked else "",
        unchecked
        and f"The judge is unchecked: it needs labels to show how often it is wrong about {unchecked}.",
    )


def _idle_rules(result: Result) -> str:
    idle = sorted(rule for rule, tally in result.tallies.items() if not (tally.checked or tally.unknown))
    if not idle:
        return ""
    return f"was never checked on {listed(map(named, idle))}, which applied to none of its answers."


def _departure(result: Result) -> str:
    text = result.run["deviations"]
    return f"departs from the protocol. {text}" if text and not result.is_audit else ""


def _left_out(result: Result) -> str:
    text = result.run["deviations"]
    return f"was audited with these limits. {text}" if text and result.is_audit else ""
