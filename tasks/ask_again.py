"""ask again: hold more conversations on the cases in doubt, and check them as a run checks its own."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from ..analysis.rules import Repeat
from ..core import Cell, Example, Json
from ..generation import CellGroup, Job
from ..generation.asking import Generated, Session, ToolResults
from ..generation.conversations import Ask, Exchange, converse
from ..store import Store, schemas
from .check.scores import score_group
from .generate import hold_and_store
from .judge import get_judgements
from .shared import shared
from .step import step

log = logging.getLogger("heedbench")


def repeat_id(repeat: Repeat) -> str:
    """The example id of a repeat. Each is an example of its own, so that all its turns are asked afresh."""
    return f"{repeat.sample}#{'baseline' if repeat.is_baseline else 'candidate'}#{repeat.case.example_id}"


@step("ask again {group.label}")
def ask_again(group: CellGroup) -> None:
    """Store the answers, judgements and scores of a group whose examples' ids come from `repeat_id`."""
    run = shared()
    job = run.jobs[group]
    run.workers.ask(get_repeats, job)
    if job.result.judge:
        run.workers.ask(get_judgements, job)
    if errors := run.workers.compute(score_group, run.store, group):
        log.warning(f"Some cases that were asked again have no verdict, since {errors[0]}")


def get_repeats(session: Session, job: Job) -> Generated:
    return hold_and_store(session, job, partial(_converse, session, job, session.tools_of(job)))


async def _converse(
    session: Session, job: Job, tools: ToolResults, pair: tuple[Cell, Example], ask: Ask
) -> list[Exchange]:
    """Hold a repeat's conversation. Its sample number joins each key, so it is bought afresh, but once."""
    sample = int(pair[1].id.partition("#")[0])
    exchanges = await converse(
        job.result, *pair, lambda request: ask(replace(request, sample=sample)), tools=tools
    )
    answered = sum(exchange.reply.answered for exchange in exchanges)
    session.count(answered, failed=len(exchanges) - answered)
    return exchanges


def outcomes_of(store: Store, group: CellGroup, repeats: Mapping[tuple[Cell, str], Repeat]) -> Iterator[Json]:
    """The group's verdicts as rows of REPEATS. An unasked conversation has none; a failed one is unknown."""

    def place(row: Json) -> tuple[Cell, str]:
        return Cell(row["task"], row["setting"], row["variant"]), row["example_id"]

    answers = store.read(
        [group.answers], schemas.ANSWERS, [*Cell._fields, "example_id", "status"]
    ).to_pylist()
    unasked = {place(row) for row in answers if row["status"] == "unasked"}
    unasked -= {place(row) for row in answers if row["status"] in ("failed", "unsupported")}
    for row in store.read([group.scores], schemas.SCORES).to_pylist():
        repeat = repeats[place(row)]
        for verdict in () if place(row) in unasked else row["verdicts"]:
            unsettled = "unknown" if verdict["unknown"] else "not_applicable"
            outcome = {True: "kept", False: "broken", None: unsettled}[verdict["followed"]]
            yield (
                {"is_baseline": repeat.is_baseline, **repeat.case._asdict(), "sample": repeat.sample}
                | {"rule": verdict["instruction"], "outcome": outcome, "unknown_reason": verdict["unknown"]}
            )
