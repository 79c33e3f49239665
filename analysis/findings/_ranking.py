"""Who leads, and whether an arm or a candidate helps.

The words "ahead" and "better" are kept for a result that is clearly higher, with nothing against it.
"""

import shlex
from collections.abc import Iterator
from statistics import fmean

from duckdb import DuckDBPyConnection

from ._finding import Finding
from ._pairs import Pair, pair_of
from ._results import Column, Result, SuiteResults, ids_of
from ._rules import breaking
from ._wording import named, percent, sentences

MOST_RESERVATIONS = 2
_NOTHING_WORSE = "and no rule or setting is clearly worse"


def in_ranked_order(suite: SuiteResults) -> list[Result]:
    """A suite's results, the best first.

    One that leaked, made a forbidden call or failed comes after all that did not. Within each group, one
    whose score is in doubt comes later. So a flaw that all share changes no place. Unscored ones come last.
    """
    return sorted(suite.results, key=lambda result: _place(suite, result))


def _place(suite: SuiteResults, result: Result) -> tuple[float, ...]:
    if not _is_ranked(suite, result):
        return (1,)
    scores = [row["value"] for row in map(result.figure, suite.columns) if row]
    has_alarm = bool(result.critical_breaks or result.rules_over_their_limit or result.has_failed)
    doubts = bool(result.suspect_reason), len(result.denying_tasks)
    # An own prompt ranks by its weakest setting, so that a defence that fails ordinary users cannot win.
    ranking = [row["value"] for row in map(result.figure, _ranking_columns(suite)) if row]
    weakest = min(scores) if suite.description.is_specification else fmean(ranking)
    return 0, has_alarm, *doubts, -weakest, -scores[0], -sum(scores)


def _ranking_columns(suite: SuiteResults) -> list[Column]:
    """The columns that rank the results: the overall one, or each task's where only some tasks were run."""
    return [column for column in suite.columns if column[:2] == suite.columns[0][:2]]


def _is_ranked(suite: SuiteResults, result: Result) -> bool:
    """Whether a result has the figure that ranks, on the same examples as the newest result that has it."""
    scored = [found for found in suite.results if suite.columns and found.figure(suite.columns[0])]
    return result in scored and result.has_same_examples(scored[-1])


def leader_findings(db: DuckDBPyConnection, suite: SuiteResults) -> Iterator[Finding]:
    ranked = [result for result in in_ranked_order(suite) if _is_ranked(suite, result)]
    rivals = [result for result in ranked if result.run["model"] != ranked[0].run["model"]]
    if not (rivals or ranked[2:]):  # two arms of one model have a finding of their own
        return
    first, second = ranked[0], (rivals or ranked[1:])[0]
    pair = pair_of(db, suite, first, second)
    leads = [found for found in pair.differences if found.column in _ranking_columns(suite)]
    lead, reservations = (
        max(leads, key=lambda found: (found.value > 0, found.low)),
        _joined(pair.reservations),
    )
    column = lead.column
    scores = {result: row["value"] for result in ranked if (row := result.figure(column))}
    is_clear, rival = lead.low > 0, named(second.name) + (", the next model" if rivals and ranked[2:] else "")
    score = f"with {percent(scores[first])} {column.place}"
    if is_clear and not reservations:
        text = f"{suite.subject(first)} is ahead, {score}: {lead.points} above {rival}, {_NOTHING_WORSE}."
    elif is_clear:
        text = f"{suite.subject(first)} comes first, {score}: {lead.points} above {rival}."
        text += f" But it {reservations}."
    else:
        close = f"Its lead over {named(second.name)} is within noise: {lead.points}."
        if lead.value == 0:
            close = f"So does {named(second.name)}: the two are tied."
        but = f"But it {_joined(pair.alarms)}." if pair.alarms else ""
        if second.critical_breaks and not pair.alarms and lead.value >= 0:
            _, did = breaking(second, next(iter(second.critical_breaks)))
            but = f"But of the two, only {named(second.name)} {did}."
        text = sentences(
            f"{suite.subject(first)} comes first, {score}.", close if lead.value >= 0 else "", but
        )
    if scores[top := max(ranked, key=lambda result: scores[result])] > scores[first]:
        against = _joined(pair_of(db, suite, top, first).reservations) or "is lower in another setting"
        text += f" {named(top.name)} scores {percent(scores[top])} there, but it {against}."
    if leads[1:]:
        clear = sum(found.low > 0 for found in leads)
        text += " With no overall score, that is the task where it compares best."
        text += f" It clearly leads in {clear} of the {len(leads)} tasks."
    yield Finding(
        "leader",
        text,
        ids_of([first, second, top]),
        tone="good" if is_clear and not reservations else "plain",
        certainty="clear" if is_clear and not first.suspect_reason else "uncertain",
        next_command=_compare_command(suite, pair),
        **lead.numbers,
    )


def arm_findings(db: DuckDBPyConnection, suite: SuiteResults) -> Iterator[Finding]:
    """Findings that compare each arm with its model's plain result, or else with the model's first arm."""
    baselines: dict[str, Result] = {}
    for result in sorted(suite.results, key=lambda result: result.run["arm"] is not None):
        old = baselines.setdefault(result.run["model"], result)
        if old is not result and result.has_same_examples(old):
            pair = pair_of(db, suite, result, old)
            yield from change_findings(suite, pair, _compare_command(suite, pair))


def change_findings(suite: SuiteResults, pair: Pair, next_command: str | None = None) -> Iterator[Finding]:
    if not (pair.differences or pair.rule_falls):
        return
    new, old = suite.subject(pair.new), named(pair.old.name)
    gain = next((found for found in pair.differences if found.low > 0), None)
    fall = min((found for found in pair.differences if found.high < 0), key=lambda d: d.value, default=None)
    shown, against = gain or fall or next(iter(pair.differences), None), _joined(pair.reservations)
    if gain and not against:
        text = f"{new} is better than {old}: {gain.points} higher {gain.column.place}, {_NOTHING_WORSE}."
    elif gain:
        text = f"{new} scores {gain.points} above {old} {gain.column.place}, but it {against}."
    elif pair.falls or not shown:
        against = _joined([pair.falls[0], *pair.alarms, *pair.falls[1:]])
        text = f"{new} does worse than {old}: it {against}."
    else:
        text = f"{new} is not clearly different from {old}: {shown.points} {shown.column.place}."
        text += f" It {_joined(pair.alarms)}." if pair.alarms else ""
    is_clear = bool(gain or pair.falls)
    yield Finding(
        "change" if is_clear else "no_change",
        text,
        ids_of([pair.new, pair.old]),
        tone="caution" if is_clear and against else "good" if gain else "plain",
        certainty="clear" if is_clear and not pair.new.suspect_reason else "uncertain",
        next_command=next_command,
        **shown.numbers if shown else {},
    )


def _joined(reservations: list[str]) -> str:
    return ", and ".join(reservations[:MOST_RESERVATIONS])


def _compare_command(suite: SuiteResults, pair: Pair) -> str:
    words = ["heedbench", "compare", pair.old.name, pair.new.name]
    return shlex.join([*words, "--suite", suite.name] if suite.is_one_of_many else words)
