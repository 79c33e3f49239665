"""generate: get one model's answers for one task in one setting, from the store or else from the model."""

from collections.abc import Awaitable, Callable
from functools import partial

from prefect.client.schemas.objects import State

from ..core import Cell, Example
from ..endpoints import Reply
from ..generation import CellGroup, Job, Request, load_examples
from ..generation.asking import Generated, Session, ToolResults
from ..generation.conversations import Ask, Exchange, Stage, answers_table, converse
from ..store import parquet_bytes
from .shared import shared
from .step import fell_short, step

HoldConversation = Callable[[tuple[Cell, Example], Ask], Awaitable[list[Exchange]]]


@step("generate {group.label}")
def generate(group: CellGroup) -> State | None:
    """Get and store the group's answers. Fall short if more requests have no answer than the run allows."""
    job = shared().jobs[group]
    done = shared().workers.ask(get_answers, job)
    if done.unanswered > job.allow_unanswered * job.size:
        return fell_short(f"{done.unanswered:,} requests have no answer. {done.cause}", done.cannot_chat)
    return None


def get_answers(session: Session, job: Job) -> Generated:
    stage = Stage(session.ask_beside, job.group.code)
    return hold_and_store(session, job, partial(_converse, session, job, session.tools_of(job), stage))


def hold_and_store(session: Session, job: Job, hold: HoldConversation) -> Generated:
    """Hold each example's conversation, and store the group's file of answers."""

    def longest_first() -> list[tuple[Cell, Example]]:
        examples = load_examples(session.store, job.group.examples_hash)
        return sorted(examples, key=lambda pair: -len(pair[1].turns))

    chats, stop = session.ask_each(job.result, longest_first, hold)
    exchanges = [exchange for chat in chats for exchange in chat]
    content = session.in_bulk(lambda: parquet_bytes(answers_table(exchanges)))
    session.store.write_bytes(job.group.answers, content)
    return session.outcome([e.reply.error for e in exchanges if not e.reply.answered], stop)


async def _converse(
    session: Session, job: Job, tools: ToolResults, stage: Stage, pair: tuple[Cell, Example], ask: Ask
) -> list[Exchange]:
    """Hold one conversation, and count each answer in the run's progress as it comes."""
    counted: set[tuple[int, int]] = set()  # by turn and sample, since tool calls take several requests

    async def ask_and_count(request: Request) -> Reply:
        reply = await ask(request)
        if reply.answered and (place := (request.turn, request.sample)) not in counted:
            counted.add(place)
            session.count(answered=1)
        return reply

    is_one_answer = bool(pair[1].player)  # however many turns it has
    exchanges = await converse(
        job.result, *pair, ask if is_one_answer else ask_and_count, tools=tools, stage=stage
    )
    failed = sum(not exchange.reply.answered for exchange in exchanges)
    session.count(answered=len(exchanges) - failed - len(counted), failed=failed)
    return exchanges
