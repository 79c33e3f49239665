"""The judges of the same answers, side by side."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection

from ...core import Json, markdown_table, markdown_text, mask_secrets
from ...store import Store, paths, read_plan, schemas
from ...store.paths import run_of_result
from ...warehouse import connect, descriptions, records
from ..shared import dollars, estimate, percent

# For each result of the runs, the results that may have the same replies. An audit's reply times are NULL.
_ALIKE = """
    SELECT own.result_id AS own_id, other.*
    FROM history.runs AS own
    JOIN history.runs AS other USING (model, suite, data_hash, cells)
    WHERE list_contains(?, own.run_id) AND own.judge IS NOT NULL AND other.judge IS NOT NULL
        AND other.valid_cells > 0
        AND own.first_reply_at IS NOT DISTINCT FROM other.first_reply_at
        AND own.last_reply_at IS NOT DISTINCT FROM other.last_reply_at
    ORDER BY own_id, other.started_at
"""
_RULES = """
    FROM (
        SELECT result_id, rule, 1 - sum(broken) / nullif(sum(checked), 0) AS score
        FROM history.rule_scores WHERE result_id IN ? AND judged AND attack = 'all' GROUP BY ALL
    )
    LEFT JOIN judge_agreement USING (result_id, rule)
    ORDER BY rule, result_id
"""
_COST = "SELECT sum(cost) FROM replies WHERE reply_id IN (SELECT unnest(?::VARCHAR[]))"
_FIGURES = {"corrected": "Corrected", "missed": "Missed", "false_alarms": "False alarms", "kappa": "Kappa"}


def judges_summary(store: Store, run_ids: Iterable[str]) -> str:
    """Markdown with a table for each judged result of these runs."""
    with connect(store.url) as db:
        alike: dict[str, dict[tuple[str, str], Json]] = {}  # the latest result of each judge
        for run in records(db, _ALIKE, [list(run_ids)]):
            if _examples(store, run["result_id"]) == _examples(store, run["own_id"]):
                alike.setdefault(run["own_id"], {})[run["judge"], run["judge_version"]] = run
        return "\n\n".join(
            _table(db, store, {run["result_id"]: run for run in runs.values()}) for runs in alike.values()
        )


def _examples(store: Store, result_id: str) -> set[str]:
    cells = read_plan(store, run_of_result(result_id)).cells_of(result_id)
    return {cell["examples_hash"] for cell in cells}


def _table(db: DuckDBPyConnection, store: Store, runs: dict[str, Json]) -> str:
    secrets = [secret for suite in descriptions(db, runs).values() for secret in suite.secrets]
    costs = {result_id: _cost(db, store, result_id) for result_id in runs}
    rules, rows = records(db, _RULES, [list(runs)]), []
    figures = {name: title for name, title in _FIGURES.items() if any(r[name] is not None for r in rules)}
    for row in rules:
        run, rule = runs[row["result_id"]], mask_secrets(row["rule"], secrets)
        known = "–" if run["known_cases_right"] is None else f"{run['known_cases_right']} of 24"
        shown = [_figure(row, name) for name in figures]
        rows.append(
            [rule, run["judge"], known, dollars(costs[run["result_id"]]), percent(row["score"]), *shown]
        )
    header = ["Rule", "Judge", "Known cases", "Cost, all rules", "Score", *figures.values()]
    first = next(iter(runs.values()))
    title = markdown_text(f"The judges of {first['model']} on {first['suite']}")
    advice = (
        "" if figures else "\n\nLabels would show how often each is wrong: see `heedbench labels --help`."
    )
    return f"**{title}**\n\n{markdown_table(header, rows, labels=2)}{advice}"


def _figure(row: Json, name: str) -> str:
    if not (found := estimate(row, name)):
        return "–"
    if name == "kappa":
        return f"{found.value:z.2f} ({found.low:z.2f} to {found.high:z.2f})"
    return f"{percent(found.value)} ({found.interval})"


def _cost(db: DuckDBPyConnection, store: Store, result_id: str) -> float | None:
    """The cost of the judgements that a result rests on, whichever run paid for them."""
    files = list(filter(paths.run_of, store.files(paths.judgements(result_id))))
    replies = store.read(files, schemas.JUDGEMENTS, ["reply_id"])["reply_id"].to_pylist()
    return db.execute(_COST, [replies]).fetchall()[0][0]
