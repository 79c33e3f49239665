"""Reading what two results of a team's own prompt did with each rule, also when asked again."""

import json
import math
from collections.abc import Iterable, Iterator

import duckdb

from ...core import Json
from ...store import Store, paths, schemas
from ...warehouse import create, records
from ..rules import Case, Evidence, Outcome, Repeat, Rule
from ._queries import QUERIES
from ._sides import Side

# Whether the results differ only in their prompts, so that one model may answer again for both.
_SAME_MODEL = """
    WITH answered AS (
        SELECT result_id, list_sort(list(DISTINCT concat(model_version, served_model))) AS versions
        FROM stg_answers WHERE answered GROUP BY ALL
    )
    SELECT count(DISTINCT (model, source, request_params, checker_version, versions)) = 1 AS same
    FROM stored_runs LEFT JOIN answered USING (result_id)
"""
_SUSPECT = (
    "SELECT result_id, rule, suspect_reason FROM rule_scores WHERE attack = 'all' AND suspect AND judged"
)


def read_evidence(db: duckdb.DuckDBPyConnection, store: Store, old: Side, new: Side) -> Evidence:
    """Both results' outcomes on each rule, with any stored repeats. `db` must hold their inputs alone."""
    create(db, ["rule_outcomes", "rule_scores"], QUERIES)
    rows = [
        row | {"is_baseline": row["result_id"] == old.result_id} for row in records(db, "FROM rule_outcomes")
    ]
    checks = dict.fromkeys((_case(row), row["rule"]) for row in rows if row["is_baseline"])
    if is_smaller_sample(new, old):
        asked = {_case(row) for row in rows if not row["is_baseline"]}
        checks = [(case, rule) for case, rule in checks if case in asked]
    doubts = dict(_doubts_about_judges(db, old, new))
    suite = new.description
    rules = {
        rule: Rule(rule in suite.critical_rules, rule in suite.conditional_rules, doubt=doubts.get(rule))
        for _, rule in checks
    }
    for case, rule in checks:
        if content := suite.contents.get(f"rule {rule} of {case.message}"):
            rules[rule].checks[case.message] = content
    evidence = Evidence(list(checks), rules)
    evidence.may_ask_baseline = not doubts and records(db, _SAME_MODEL)[0]["same"]
    evidence.is_sampled = all(json.loads(side.request_params).get("temperature", 1) for side in (old, new))
    repeats = store.read(
        list(filter(paths.run_of, store.files(paths.repeats(new.result_id)))), schemas.REPEATS
    )
    add_outcomes(evidence, [*rows, *(r for r in repeats.to_pylist() if r["baseline_id"] == old.result_id)])
    return evidence


def add_outcomes(evidence: Evidence, rows: Iterable[Json]) -> None:
    """Add rows of outcomes to the evidence. Each has the columns of REPEATS, from `is_baseline` on."""
    found = []
    for row in rows:
        repeat = Repeat(row["is_baseline"], _case(row), row["sample"])
        found.append((repeat, row["rule"], Outcome[row["outcome"].upper()]))
        if row["unknown_reason"] and not repeat.is_baseline and (rule := evidence.rules.get(row["rule"])):
            rule.unknown_reason = rule.unknown_reason or row["unknown_reason"]
    evidence.add(found)


def is_smaller_sample(side: Side, other: Side) -> bool:
    return (side.example_limit or math.inf) < (other.example_limit or math.inf)


def _case(row: Json) -> Case:
    return Case(*(row[name] for name in Case._fields))


def _doubts_about_judges(db: duckdb.DuckDBPyConnection, old: Side, new: Side) -> Iterator[tuple[str, str]]:
    """Each judged rule whose verdicts on the two sides cannot be set against each other, and why."""
    for row in records(db, _SUSPECT):
        side = "baseline" if row["result_id"] == old.result_id else "candidate"
        yield row["rule"], f"It is suspect in the {side}. {row['suspect_reason']}"
    runs = {row["result_id"]: row for row in records(db, "FROM stored_runs")}
    before, after = runs[old.result_id], runs[new.result_id]
    known_by = "judge_version" if before["judge_version"] and after["judge_version"] else "judge"
    if before[known_by] != after[known_by]:
        for rule in old.description.judged_rules:
            yield (
                rule,
                (
                    "Its judge is not the baseline's. To have both sides judged alike, run "
                    f"`heedbench score --judge {after['judge']}`, and then this command again."
                ),
            )
