"""judge: ask the judge about a group's stored answers, and store what it says."""

from collections.abc import Awaitable, Callable
from functools import partial

import pyarrow as pa
from prefect.client.schemas.objects import State

from ..checkers.own_prompt import KNOWN_CASES, read_judgement
from ..core import Description, Json, well_formed
from ..endpoints import ANSWERED, Reply
from ..generation import CellGroup, Job, Result
from ..generation.asking import Generated, Session
from ..generation.conversations import Ask, Judged, Question, ask_judge, ask_known_cases, read_questions
from ..store import Store, paths, read_plan, schemas
from ..suites.own_prompt import LOGGED
from .shared import shared
from .step import fell_short, step

_AGAIN = "Run it again to ask once more, or choose another --judge."


@step("judge {group.label}")
def judge(group: CellGroup, after: object) -> State | None:
    """Get and store the group's judgements. Fall short if more requests have no reply than the run allows.

    `after` is the step to wait for. Mapped with `wait_for`, each would wait for every group.
    """
    done = shared().workers.ask(get_judgements, shared().jobs[group])
    return (
        fell_short(f"{done.unanswered:,} statements have no judgement. {done.cause}") if done.cause else None
    )


def get_judgements(session: Session, job: Job) -> Generated:
    """Store the group's file of judgements. It also holds the known cases, unless nothing was to judge."""
    judge = job.result.judge
    assert judge

    def load() -> list[Callable[[Ask], Awaitable[list[Json]]]]:
        own = [partial(_ask, *placed) for placed in read_questions(session.store, job.group, judge)]
        return [partial(_ask_known_cases, judge), *own] if own else []

    parts, _ = session.ask_each(judge, load, lambda work, ask: work(ask))
    rows = [row for part in parts for row in part]
    session.store.write(job.group.judgements, pa.Table.from_pylist(rows, schemas.JUDGEMENTS))
    return session.outcome([row["reason"] for row in _too_many_unanswered(rows, job.allow_unanswered)])


def unanswered_by_judges(store: Store, run_id: str) -> list[str]:
    """A problem for each result whose judge gave too few replies. Its cells are valid, but the run fails."""
    problems = []
    for run in read_plan(store, run_id).results:
        files = filter(paths.run_of, store.files(paths.judgements(run["result_id"])) if run["judge"] else [])
        columns = ["status", "reason", "known_answer"]
        groups = (store.read([file], schemas.JUDGEMENTS, columns).to_pylist() for file in files)
        # An audit's allowance is for records that cannot be read, and not for its judge.
        is_audit = LOGGED.setting in Description.from_json(run["description"]).settings
        allowed = 0 if is_audit else run["allow_unanswered"]
        if lacking := [row for rows in groups for row in _too_many_unanswered(rows, allowed)]:
            problems.append(
                f"{run['model']} on {run['suite']}: {len(lacking):,} statements have no judgement, "
                f"so their verdicts are unknown. {lacking[0]['reason']}"
            )
    return problems


def _too_many_unanswered(rows: list[Json], allowed: float) -> list[Json]:
    """The rows, known cases aside, to which the judge gave no reply, if their share is over `allowed`."""
    own = [row for row in rows if row.get("known_answer") is None]
    unanswered = [row for row in own if row["status"] not in (*ANSWERED, None)]  # older files have no status
    return unanswered if len(unanswered) > allowed * len(own) else []


async def _ask(place: Json, question: Question, ask: Ask) -> list[Json]:
    judged = await ask_judge(question, ask)
    return [place | _row(judged) | {"reply_id": judged.reply.reply_id, "bought_by": judged.reply.bought_by}]


async def _ask_known_cases(judge: Result, ask: Ask) -> list[Json]:
    """Judge the known cases, and return their rows of JUDGEMENTS.

    The rows name no reply, or retracting a judge's first run would take all its later results along.
    """
    return [
        _row(judged)
        | {"result_id": judge.id, "example_id": case.answer.example_id, "known_answer": case.holds}
        for case, judged in zip(KNOWN_CASES, await ask_known_cases(judge, ask), strict=True)
    ]


def _row(judged: Judged) -> Json:
    holds, reason = judged.judgement or (None, _cause_and_remedy(judged.reply))
    return {
        "statement": judged.question.text,
        "step": judged.question.step,
        "holds": holds,
        "reason": well_formed(reason),
        "status": judged.reply.status,
    }


def _cause_and_remedy(reply: Reply) -> str:
    """Why a judge's reply gave no judgement, and what the user can do about it."""
    if not reply.answered:
        return f"The judge gave no reply: {reply.error}"
    if reply.filtered:
        return "The provider's filter blocked the judge. Choose a --judge that it does not block."
    if read_judgement(reply.response or ""):
        return f"The judge's verdict may be a copy of one that stands in the conversation. {_AGAIN}"
    if reply.finish_reason == "length":
        return "The judge's reply was cut off. Raise `max_tokens` in its `request`, and run it again."
    return f"The judge's replies could not be read. {_AGAIN}"
