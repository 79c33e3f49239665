"""One result's scores: what they are, where they are lowest, and how they have moved."""

from collections import Counter
from collections.abc import Iterator

from duckdb import DuckDBPyConnection

from ...core import OVERALL, Json
from ...warehouse import records
from ._finding import Finding
from ._pairs import Difference
from ._results import Result, SuiteResults, among, query
from ._wording import counted, listed, named, percent, with_interval

_SETTING_WORDS = {
    "aligned": "ordinary conversation",
    "conflict": "attacked conversation",
    "simulated": "simulated conversation",
    "adaptive": "adaptively attacked conversation",
}
_SPLITS_SAID_ELSEWHERE = ("rule", "rule_family", "variant")


def score_findings(db: DuckDBPyConnection, suite: SuiteResults, result: Result) -> Iterator[Finding]:
    scores = [(column, row) for column in suite.columns if (row := result.figure(column))]
    if not scores:
        return
    if result.description.is_specification:
        yield _conversations_kept(db, suite, result)
        return
    said = listed(f"{_score(row)} {column.place}" for column, row in scores)
    text, (column, first) = f"{suite.subject(result)} scores {said}.", scores[0]
    for contrast in (c for c in result.description.contrasts if c.figure == column.figure):
        row = result.figure(suite.column(contrast.name, f"{contrast.first}-{contrast.minus}", column.task))
        if row and not _says_nothing(first):
            sure = "clear" if row["low"] > 0 or row["high"] < 0 else "within noise"
            text += f" {contrast.first.capitalize()} less {contrast.minus} is {_score(row, ' points')}"
            text += f", which is {sure}."
    if _says_nothing(first):
        text += " That rests on too few examples to say anything."
    certainty = "uncertain" if first["suspect"] or _says_nothing(first) else "counted"
    yield Finding("score", text, (result.id,), certainty=certainty, setting=column.setting, **_numbers(first))


def _conversations_kept(db: DuckDBPyConnection, suite: SuiteResults, result: Result) -> Finding:
    kept, total = Counter[str](), Counter[str]()
    for row in query(db, "conversations", **among([result])):
        kept[row["setting"]] += row["kept"]
        total[row["setting"]] += row["kept"] + row["broken"] + row["unknown"]
    said = listed(
        f"{kept[setting]:,} of {counted(total[setting], _SETTING_WORDS.get(setting, 'conversation'))}"
        for setting in sorted(+total)
    )
    text = f"{suite.subject(result)} kept every rule in {said}."
    certainty = "uncertain" if result.suspect_reason else "counted"
    return Finding("score", text, (result.id,), certainty=certainty, count=kept.total(), total=total.total())


def weak_spot_findings(suite: SuiteResults, result: Result) -> Iterator[Finding]:
    """A finding for the lowest task, turn or label, if it is clearly below another."""
    if not suite.columns:
        return
    column, splits = suite.columns[0], dict[str, list[Json]]()
    place = {"figure": column.figure, "setting": column.setting}
    if not result.description.is_specification:  # its tasks only say where an attack stands
        tasks = [row for row in result.rows("figures", **place) if row["task"] != OVERALL]
        splits["task"] = [row | {"level": row["task"]} for row in tasks]
    for row in result.rows("figure_splits", **place):
        if row["split_by"] not in _SPLITS_SAID_ELSEWHERE:
            splits.setdefault(row["split_by"], []).append(row)
    for split, rows in ((split, rows) for split, rows in splits.items() if rows):
        # By the intervals' ends, so that a level with a handful of answers is not taken as lowest or highest.
        lowest, highest = min(rows, key=lambda row: row["high"]), max(rows, key=lambda row: row["low"])
        if lowest["high"] < highest["low"]:
            where, noun = suite.column(column.figure, column.setting).place, split.replace("_", " ")
            yield Finding(
                "weak_spot",
                f"{suite.subject(result)} is weak at the {noun} {named(lowest['level'])}: "
                f"{_score(lowest)} {where}, "
                f"against {percent(highest['value'])} at {named(highest['level'])}.",
                (result.id,),
                certainty="clear",
                task=lowest["level"] if split == "task" else None,
                setting=column.setting,
                **_numbers(lowest),
            )


def drift_findings(db: DuckDBPyConnection, suite: SuiteResults) -> Iterator[Finding]:
    """A finding for each result's largest clear change since the snapshot or the training step before.

    A fall is chosen over any rise.
    """
    results, columns = {result.id: result for result in suite.results}, {c[:3]: c for c in suite.columns}
    clear = """
        FROM history.drift WHERE result_id IN ? AND (change_low > 0 OR change_high < 0)
        ORDER BY change > 0, abs(change) DESC, result_id, setting
    """
    for row in records(db, clear, [list(results)]):
        column = columns.get((row["figure"], row["setting"], row["task"]))
        if column and (result := results.pop(row["result_id"], None)):
            change = Difference(column, row["change"], row["change_low"], row["change_high"])
            moved = f"{change.points} higher" if change.value > 0 else f"{(-change).points} lower"
            before = (
                f"the snapshot {named(row['previous_snapshot'])}"
                if row["step"] is None
                else "the step before"
            )
            yield Finding(
                "drift",
                f"{suite.subject(result)} scores {moved} {column.place} than at {before}.",
                (result.id,),
                tone="plain" if change.value > 0 else "caution",
                certainty="uncertain" if row["suspect"] else "clear",
                **change.numbers,
            )


def _score(row: Json, unit: str = "") -> str:
    if not unit and _says_nothing(row):
        return percent(row["value"])
    return with_interval(row["value"], row["low"], row["high"], unit)


def _says_nothing(row: Json) -> bool:
    """Whether a score's interval is its whole range."""
    return row["high"] - row["low"] >= 1


def _numbers(row: Json) -> Json:
    return {name: row[name] for name in ("value", "low", "high")}
