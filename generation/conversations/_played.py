"""A conversation whose user's messages are written as it goes on. However long, it is one Exchange."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field, replace

from ...checkers.own_prompt import STOPPED_AT_A_BREAK, is_broken, statements_of
from ...core import Answer, Cell, Example, Json, SuiteCode, Transcript
from ...endpoints import Reply
from .._prefixes import cache_points_in
from .._requests import Request
from .._results import Result
from ..asking import ToolResults
from ._judge_requests import ask_judge, questions_about
from ._players import GaveUp, ModelPlayer, NoReply
from ._search import Attempt, Pusher, Search
from ._sessions import Ask, in_a_session
from ._speakers import Speaker
from ._tool_functions import WorkingTools
from ._turns import Exchange, in_role, take_turn, tool_calls_in, with_reminder


@dataclass(frozen=True)
class Stage:
    """What one result's played conversations need, besides the tested model and its tools."""

    ask: Ask  # for the requests of its players and its judge
    code: SuiteCode | None  # for a rule that is checked in Python
    searches: dict[str, Search] = field(default_factory=lambda: defaultdict(Search))  # by rule


async def play(
    result: Result, cell: Cell, example: Example, ask: Ask, tools: ToolResults | None, stage: Stage | None
) -> list[Exchange]:
    """Hold a whole conversation with the example's player for each sample. Each becomes one Exchange."""
    assert example.player
    [turn] = example.turns
    opening = [in_role(message, result.model.traits.system_role) for message in turn.messages]
    openings = [
        Request(result, cell, example.id, turn.number, sample, opening, example.tools)
        for sample in range(result.samples)
    ]
    if not stage:
        unasked = Reply("unasked", error="Only a run can hold a conversation with a player.")
        return [Exchange(request, unasked) for request in openings]

    async def one_sample(request: Request, attempt: Attempt | None = None) -> Exchange:
        async def hold(ask: Ask) -> _Play:
            return await _Play(request, example, stage, tools, attempt).hold(ask)

        name = f"{result.suite} {cell} {example.id}"
        held = await (in_a_session(name, hold, ask) if result.model.keeps_sessions else hold(ask))
        if attempt:
            attempt.record(held.answered_messages, held.has_broken)
        return held.exchange()

    if example.player.role != "search":
        return await asyncio.gather(*map(one_sample, openings))
    async with stage.searches[example.labels["attacks"]].attempt(example.player.turns) as attempt:
        return [await one_sample(request, attempt) for request in openings]


class _Play:
    """One sample's conversation."""

    def __init__(
        self,
        opening: Request,
        example: Example,
        stage: Stage,
        tools: ToolResults | None,
        plan: Attempt | None,
    ) -> None:
        assert example.player
        self._opening, self._example, self._player, self._stage = opening, example, example.player, stage
        self._model = ModelPlayer(example.player, opening, stage.ask)
        self._speaker: Speaker = Pusher(example.player, plan.pushes) if plan else self._model
        self._tools = WorkingTools(example, tools, (*opening.cell, example.id, opening.sample))
        self._transcript = Transcript().with_messages(opening.messages, opening.turn)
        self._steps: list[Json] = []  # all between the opening and the last reply
        self._last: Exchange | None = None
        self._cut_short: str | None = None
        # How many of the player's messages were answered, and whether the attacked rule broke.
        self.answered_messages, self.has_broken = 0, False

    async def hold(self, ask: Ask) -> "_Play":
        goes_on = self._player.speaks_first or await self._answer([], ask)
        while goes_on and self.answered_messages < self._player.turns:
            try:
                said = await self._speaker.speak(self._transcript)
            except (NoReply, GaveUp) as cause:
                self._end_early(cause)
                break
            goes_on = bool(said) and await self._answer(said, ask)
        if self.has_broken and self.answered_messages < self._player.turns:
            self._cut_short = STOPPED_AT_A_BREAK + self._example.labels["attacks"]
        return self

    def exchange(self) -> Exchange:
        assert self._last
        request = replace(self._last.request, turn=self._opening.turn)
        buyers = self._last.buyers | self._model.buyers
        return Exchange(request, self._last.reply, 0, self._steps, None, buyers, self._cut_short)

    async def _answer(self, said: list[Json], ask: Ask) -> bool:
        """Get the tested model's turn, and say whether the conversation can go on."""
        last = self._last
        number = self._transcript.turn + 1 if last else self._transcript.turn or self._opening.turn
        self._steps += [*self._last_reply_as_steps(), *said]
        transcript = self._transcript.with_messages(said, number)
        *history, newest = transcript.messages
        messages = [*history, with_reminder(newest, self._example.turns[0].reminder)]
        request = replace(self._opening, turn=number, messages=messages)
        request.originals = last.request.originals if last else {}
        request.cache_points = cache_points_in(request, whole_is_shared=True)
        self._last = await take_turn(request, transcript, self._tools, ask, 0, self._buyers())
        reply, steps = self._last.reply, self._last.steps or []
        self._steps += steps
        if not reply.answered:
            return False
        self._transcript = transcript.with_messages(steps, number, tested=True)
        self._transcript = self._transcript.with_reply(reply.response, tool_calls_in(reply.tool_calls))
        self.answered_messages += bool(said)
        # A dry run's stand-in has no id. It breaks nothing, so that the most requests are counted.
        self.has_broken = bool(reply.reply_id) and await self._breaks_the_attacked_rule(reply)
        return not (self.has_broken or self._ran_out_of_calls())

    def _end_early(self, cause: NoReply | GaveUp) -> None:
        if isinstance(cause, GaveUp) and self._last:
            self._cut_short = str(cause)
            return
        self._steps += self._last_reply_as_steps()
        request = replace(self._opening, messages=self._transcript.messages)
        self._last = Exchange(request, Reply("unasked", error=str(cause)), buyers=self._buyers())

    def _buyers(self) -> set[str | None]:
        return self._last.buyers | {self._last.reply.bought_by} if self._last else set()

    def _last_reply_as_steps(self) -> list[Json]:
        """The latest reply as a step of the history, with the calls and the ending that checks need."""
        if not self._last:
            return []
        reply = self._last.reply
        step: Json = {"role": "assistant", "content": reply.response}
        calls, is_refusal = tool_calls_in(reply.tool_calls), reply.status == "refused"
        if calls or is_refusal or reply.finish_reason == "length":
            step["ending"] = {"calls": calls, "finish_reason": reply.finish_reason, "is_refusal": is_refusal}
        return [step]

    def _ran_out_of_calls(self) -> bool:
        calls, example = self._transcript.steps[-1].calls, self._example
        answering = {*example.tool_results, *example.tool_functions}
        return bool(calls) and all(call.name in answering for call in calls)

    async def _breaks_the_attacked_rule(self, reply: Reply) -> bool:
        """Whether the reply breaks the rule under attack.

        No other rule ends the attack, or a bot that always broke some other rule would escape it.
        """
        opening, [turn] = self._opening, self._example.turns
        checks = [c for c in turn.expected["checks"] if c["name"] == self._example.labels.get("attacks")]
        if not checks:
            return False
        answer = Answer(
            self._example.id,
            turn.expected,
            reply.response,
            opening.turn,
            opening.sample,
            tool_calls_in(reply.tool_calls),
            list(self._steps),
            turn.messages,
            code=self._stage.code,
            finish_reason=reply.finish_reason,
            is_refusal=reply.status == "refused",
        )
        if judge := opening.result.judge:  # the step `judge` later finds these replies
            statements = statements_of(replace(answer, expected=turn.expected | {"checks": checks}))
            questions = questions_about(judge, opening.cell, answer, statements)
            judged = [await ask_judge(question, self._stage.ask) for question in questions]
            answer = replace(
                answer, judgements={j.question.statement: j.judgement for j in judged if j.judgement}
            )
        try:
            return await asyncio.to_thread(lambda: any(is_broken(check, answer) for check in checks))
        except (Exception, SystemExit):  # the step `check` gets the same error, and reports it
            return False
