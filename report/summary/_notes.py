"""What a summary says in words, beside its findings."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ...core import Json
from ..shared import counted, reuse
from ._rows import ResultRows


def spending(results: list[ResultRows]) -> str:
    """What these results of one run sent, and what they took from earlier runs."""
    trigger, usages = results[0].run["trigger"], [result.tables["usage"][0] for result in results]
    sent, cost = (sum(usage[name] or 0 for usage in usages) for name in ("requests", "cost"))
    asks_a_model, said = trigger not in ("import", "score", "audit"), []
    if sent or asks_a_model:
        said.append(f"Sent {counted(sent, 'request')}" + (f", for ${cost:,.4f}." if cost else "."))
    if trigger != "audit":
        said.append(reuse(usages))
    if asks_a_model and any(usage["reused_answers"] for usage in usages):
        said.append("A new --snapshot asks again.")
    return " ".join(said)


def notes(result: ResultRows) -> Iterator[str]:
    """The sentences that say how to read one result's tables."""
    run, figures = result.run, result.tables["figures"]
    yield f"{run['valid_cells']} of {run['cells']} cells are complete and valid."
    yield spending([result])
    if result.tables["usage"][0]["unanswered_requests"] and run["allow_unanswered"]:
        yield "Unanswered requests score 0."
    if any(row["value"] is not None and row["high"] - row["low"] >= 1 for row in figures):
        yield "A figure with no interval may rest on too few examples to say anything."
    if run["status"] == "complete" and any(row["is_headline"] and row["value"] is None for row in figures):
        yield "An overall figure needs a score in every one of the suite's tasks."


def problems(result: ResultRows) -> list[str]:
    """A line for each cause of a failed expectation, however many cells it struck."""
    run, failures = result.run, result.rows("validations", success=False)
    failures.sort(key=lambda row: (row["task"], row["setting"], row["variant"]))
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
