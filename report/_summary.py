"""A run's results as Markdown, for the terminal and for Prefect's artifact."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime

import duckdb
from humanize import naturaltime

from ..core import Json, markdown_table, markdown_text
from ..warehouse import connect, records
from ._results import SETTINGS


@dataclass(frozen=True)
class RunSummary:
    markdown: str
    problems: list[str]
    results: list[Json]


def summarize_run(store: str, run_id: str) -> RunSummary:
    sections, problems, results = [], [], []
    with connect(store) as db:
        for run in records(db, "FROM history.runs WHERE run_id = ? ORDER BY result_id", [run_id]):
            result = run["result_id"]
            tasks = records(
                db,
                "FROM history.aligned_vs_conflict WHERE result_id = ? ORDER BY task = 'overall', task",
                [result],
            )
            chats = records(
                db, "FROM history.pif_summary WHERE result_id = ? ORDER BY setting DESC", [result]
            )
            sections += [f"## {markdown_text(run['model'])} on {markdown_text(run['suite'])}"]
            sections += [_hierarchy_table(tasks)] if tasks else []
            sections += [_pif_table(db, chats)] if chats else []
            sections += [markdown_text(" ".join(_notes(db, run, [*tasks, *chats])))]
            problems += _problems(db, run)
            scores = {
                name: row[name] for row in tasks if row["task"] == "overall" for name in (*SETTINGS, "gap")
            }
            scores |= {f"pif_{row['setting']}": row["pif"] for row in chats}
            results.append({name: run[name] for name in ("model", "suite", "snapshot", "status")} | scores)
    sections.append(f"Run {run_id}. Scores are in percent, with 95% intervals in brackets.")
    return RunSummary("\n\n".join(sections), problems, results)


def _hierarchy_table(tasks: list[Json]) -> str:
    return markdown_table(
        ["task", *SETTINGS, "gap", "answers", "suspect"],
        [
            [
                row["task"],
                *(_percent(row[name]) for name in SETTINGS),
                _with_interval(row, "gap"),
                f"{sum(row[f'{name}_n'] or 0 for name in SETTINGS):,}",
                _suspicion(row),
            ]
            for row in tasks
        ],
    )


def _pif_table(db: duckdb.DuckDBPyConnection, settings: list[Json]) -> str:
    shares = records(
        db, "FROM history.pif_n_k WHERE result_id = ? AND n > 1 ORDER BY k", [settings[0]["result_id"]]
    )
    return markdown_table(
        [
            "setting",
            "PIF",
            *dict.fromkeys(f"PIF-{s['n']}-{s['k']}" for s in shares),
            "chats",
            "turns",
            "suspect",
        ],
        [
            [row["setting"], _with_interval(row, "pif")]
            + [_percent(share["share"]) for share in shares if share["setting"] == row["setting"]]
            + [f"{row['chats']:,}", f"{row['turns']:,}", _suspicion(row)]
            for row in settings
        ],
    )


def _notes(db: duckdb.DuckDBPyConnection, run: Json, figures: list[Json]) -> list[str]:
    (usage,) = records(db, "FROM usage WHERE result_id = ?", [run["result_id"]])
    notes = [f"{run['valid_cells']} of {run['cells']} cells are complete and valid."]
    if run["trigger"] not in ("import", "score"):
        cost = f", for ${usage['cost']:,.4f}" if usage["cost"] else ""
        notes.append(f"Sent {usage['requests']:,} requests{cost}.")
    if usage["reused_replies"]:
        age = naturaltime(datetime.now(UTC).replace(tzinfo=None) - run["first_reply_at"])
        notes.append(f"Reused {usage['reused_replies']:,} stored replies, the oldest from {age}.")
        notes.append("A new --snapshot asks again.")
    if any(row["suspect"] for row in figures):
        notes.append("Suspect: in some setting over 5% of answers are empty, truncated or missing.")
    if any(row["unanswered_share"] for row in figures):
        notes.append("Unanswered requests score 0.")
    return [*notes, f"Deviations from the protocol: {run['deviations']}"] if run["deviations"] else notes


def _problems(db: duckdb.DuckDBPyConnection, run: Json) -> list[str]:
    """One line for each cause, however many cells it struck."""
    failures = records(
        db, "FROM history.validations WHERE result_id = ? AND NOT success ORDER BY ALL", [run["result_id"]]
    )
    by_cause: dict[tuple[str, str], list[Json]] = defaultdict(list)
    for failure in failures:
        by_cause[failure["expectation"], re.sub(r"\d[\d,]*", "", failure["message"])].append(failure)
    lines = []
    for first, *others in by_cause.values():
        cell = f"{first['task']}/{first['setting']}/{first['variant']}"
        more = f" (and {len(others)} more like it)" if others else ""
        place = f"{run['model']} on {run['suite']}, cell {cell}{more}"
        lines.append(f"{place} failed the expectation `{first['expectation']}`: {first['message']}")
    return lines


def _suspicion(row: Json) -> str:
    shares = {name: row[f"{name}_share"] or 0 for name in ("empty", "truncated", "unanswered")}
    worst = max(shares, key=lambda name: shares[name])
    return f"yes, {shares[worst]:.0%} {worst}" if row["suspect"] else ""


def _with_interval(row: Json, name: str) -> str:
    if row[name] is None:
        return _percent(None)
    return f"{_percent(row[name])} ({100 * row[f'{name}_low']:z.0f} to {100 * row[f'{name}_high']:z.0f})"


def _percent(score: float | None) -> str:
    return "–" if score is None else f"{100 * score:z.1f}"
