"""Holding a conversation, turn by turn. A single prompt is a conversation of one turn."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...core import Cell, Example, Transcript
from ...endpoints import Reply
from .._prefixes import cache_points_in
from .._requests import Request
from .._results import Result
from ..asking import ToolResults
from ._played import Stage, play
from ._sessions import Ask, in_a_session
from ._speakers import FixedTurns, Speaker
from ._tool_functions import WorkingTools
from ._turns import Exchange, in_role, take_turn, tool_calls_in, with_reminder


async def converse(
    result: Result,
    cell: Cell,
    example: Example,
    ask: Ask,
    *,
    past_gaps: bool = False,
    tools: ToolResults | None = None,
    stage: Stage | None = None,
) -> list[Exchange]:
    """Hold an example's conversation, and return each planned request with its reply.

    Sample 0 continues the chat.
    An unanswered turn ends the chat, unless `past_gaps`: imported answers to later turns exist already.
    `tools` has the stored results of the tools' functions, and in a run can get new ones.
    Without a `stage`, an example with a player gets no answer.
    """
    if example.player:
        return await play(result, cell, example, ask, tools, stage)
    hold = partial(_hold, result, cell, example, past_gaps=past_gaps, stored=tools)
    if not result.model.keeps_sessions:
        return await hold(ask, range(result.samples))
    name = f"{result.suite} {cell} {example.id}"
    sessions = (in_a_session(name, partial(hold, samples=[n]), ask) for n in range(result.samples))
    return [exchange for held in await asyncio.gather(*sessions) for exchange in held]


async def _hold(
    result: Result,
    cell: Cell,
    example: Example,
    ask: Ask,
    samples: Sequence[int],
    past_gaps: bool,
    stored: ToolResults | None,
) -> list[Exchange]:
    """Hold one conversation. The first of `samples` continues it, and the others only answer each turn."""
    user: Speaker = FixedTurns(example.turns)
    tools = WorkingTools(example, stored, (*cell, example.id, samples[0]))
    transcript, last = Transcript(), None
    exchanges: list[Exchange] = []
    other_samples: list[asyncio.Future[Exchange]] = []
    for index, turn in enumerate(example.turns):
        first = Request(result, cell, example.id, turn.number, 0, [], example.tools)
        if last and not (last.reply.answered or past_gaps):
            unasked = Reply("unasked", error=last.reply.error)
            exchanges += [Exchange(replace(first, sample=n), unasked) for n in samples]
            continue
        if not (said := await user.speak(transcript)):
            break
        said = [in_role(message, result.model.traits.system_role) for message in said]
        earlier, transcript = len(transcript.steps), transcript.with_messages(said, turn.number)
        first.messages = [*transcript.messages[:-1], with_reminder(said[-1], turn.reminder)]
        # Samples are as urgent as their turn, so that they are sent while its prompt is cached.
        first.urgency = len(example.turns) - index - 1
        goes_on = bool(
            example.tool_results or example.tool_functions or (first.urgency and not turn.reminder)
        )
        first.cache_points = cache_points_in(first, whole_is_shared=goes_on or len(samples) > 1)
        first.originals = last.request.originals if last else {}
        buyers = last.buyers | {last.reply.bought_by} if last else set()
        speakers = [tools, *(tools.branch((*cell, example.id, n)) for n in samples[1:])]
        own, *others = [
            take_turn(replace(first, sample=n), transcript, speaker, ask, earlier, set(buyers))
            for n, speaker in zip(samples, speakers, strict=True)
        ]
        other_samples += map(asyncio.ensure_future, others)
        exchanges.append(last := await own)
        # The reply as it was stored, even if misread: the keys of the later turns rest on it.
        transcript = transcript.with_messages(last.steps or [], turn.number, tested=True)
        transcript = transcript.with_reply(last.reply.response, tool_calls_in(last.reply.tool_calls))
        last.added_to_history = transcript.messages[earlier:] if first.urgency else None
    return exchanges + [await pending for pending in other_samples]
