"""Holding a search's conversations. Their replies are stored, but they make no result and no scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ...checkers import Checker, find_checker
from ...checkers.own_prompt import FEWEST_RIGHT, KNOWN_CASES
from ...core import Answer, Cell, Example, HeedbenchError, InputError, describe_error
from ...endpoints import Reply
from .._limits import Limits
from .._requests import Request
from .._results import CellGroup, Job, Result
from ..asking import Session
from ..conversations import (
    Ask,
    Exchange,
    answers_of,
    answers_table,
    ask_judge,
    ask_known_cases,
    converse,
    questions_about,
)
from ._parts import Case, Part
from ._trials import Held

_GOES_ON = "The replies so far are stored, and the same command goes on from there."


class StoredAsker:
    """Asks the model, its judge and the writer through one session."""

    def __init__(self, session: Session, result: Result, part: Part, original: str, limits: Limits) -> None:
        self._session, self._result, self._part = session, result, part
        self._original, self._limits, self._code = original, limits, part.own.code
        names = result.model.name, result.suite, "search", ""
        self._job = Job(result, CellGroup(result.id, "", names, self._code), 0)
        self._tools = session.tools_of(self._job)
        self._costs: dict[str | None, float] = {}  # by reply
        session.add_jobs([self._job])  # one that never ends, so that its clients stay open

    @property
    def spent(self) -> float:
        dollars = sum(sorted(self._costs.values()))
        return max(len(self._costs) / self._limits.requests, dollars and dollars / self._limits.dollars)

    def check_the_judge(self) -> None:
        """Raise if the judge fails the known cases, since no rule could then pass the gate."""
        if not (judge := self._result.judge):
            return
        self._session.add_jobs([self._job])
        [judged], _ = self._session.ask_each(
            judge, lambda: [judge], lambda _, ask: ask_known_cases(judge, partial(self._counted, ask))
        )
        _refuse_gaps([own.reply for own in judged], may_fail=False)
        pairs = zip(judged, KNOWN_CASES, strict=True)
        right = sum(own.judgement.holds == case.holds for own, case in pairs if own.judgement)
        if right < FEWEST_RIGHT:
            raise InputError(
                f"The judge got {right} of {len(KNOWN_CASES)} known cases right, and needs {FEWEST_RIGHT}, "
                "so choose another --judge."
            )

    def hold(self, prompt: str, cases: Sequence[Case]) -> list[Held]:
        """Hold each case's conversation under the prompt, and check it.

        A candidate's request may fail, as when it is too long, which leaves its rules unknown.
        """
        every = self._part.suite(prompt).examples
        examples = {Case(cell, example.id): example for cell, rows in every.items() for example in rows}
        checker, may_fail = find_checker(examples[cases[0]].checker, self._code), prompt != self._original

        async def talk(case: Case, ask: Ask) -> list[Exchange]:
            counted = partial(self._counted, ask)
            return await converse(self._result, case.cell, examples[case], counted, tools=self._tools)

        self._session.add_jobs([self._job])
        chats, _ = self._session.ask_each(self._result, lambda: cases, talk)
        answers = {}
        for case, chat in zip(cases, chats, strict=True):
            _refuse_gaps([exchange.reply for exchange in chat], may_fail)
            answers[case] = self._answers(examples[case], chat, checker)
        held = _checked(self._judged(answers, checker), checker)
        return [
            held[case]._replace(prompt_tokens=None if chat[0].steps else chat[0].reply.prompt_tokens)
            for case, chat in zip(cases, chats, strict=True)
        ]

    def write(self, writer: Result, task: str, data: str, attempt: int) -> str:
        role = writer.model.traits.system_role
        messages = [{"role": role, "content": task}, {"role": "user", "content": data}]
        reply = self._session.ask(Request(writer, Cell("rewrite"), "rewrite", 1, attempt, messages, []))
        if not reply.answered:
            raise HeedbenchError(f"The writer {writer.model.name} gave no reply. {reply.error} {_GOES_ON}")
        self._costs[reply.reply_id] = reply.cost or 0
        return reply.response or ""

    async def _counted(self, ask: Ask, request: Request) -> Reply:
        reply = await ask(request)
        self._costs[reply.reply_id] = reply.cost or 0
        return reply

    def _answers(self, example: Example, chat: list[Exchange], checker: Checker) -> list[Answer]:
        rows = answers_table(chat).to_pylist()
        return [stored.answer for stored in answers_of(example, rows, checker, self._code)]

    def _judged(self, answers: dict[Case, list[Answer]], checker: Checker) -> dict[Case, list[Answer]]:
        judge, statements = self._result.judge, checker.statements
        if not (judge and statements):
            return answers

        async def with_judgements(cell: Cell, answer: Answer, ask: Ask) -> Answer:
            asked = questions_about(judge, cell, answer, () if answer.text is None else statements(answer))
            judged = [await ask_judge(question, ask, tries_anew=False) for question in asked]
            replies.extend(own.reply for own in judged)
            return replace(answer, judgements={q.statement: found for q, _, found in judged if found})

        async def of_a_case(case: Case, ask: Ask) -> list[Answer]:
            return [await with_judgements(case.cell, a, partial(self._counted, ask)) for a in answers[case]]

        replies: list[Reply] = []
        judged, _ = self._session.ask_each(judge, lambda: list(answers), of_a_case)
        for reply in replies:
            _refuse_gaps([reply], may_fail=True)
        return dict(zip(answers, judged, strict=True))


def _refuse_gaps(replies: list[Reply], may_fail: bool) -> None:
    """Stop the search if the first unanswered request was never sent, or failed when it may not.

    A request that was never sent means that a limit is reached, or that the model is asked no more.
    """
    gap = next((reply for reply in replies if not reply.answered), None)
    if gap and (gap.status == "unasked" or not may_fail):
        raise HeedbenchError(f"The search stopped, since a request got no reply. {gap.error} {_GOES_ON}")


def _checked(answers: dict[Case, list[Answer]], checker: Checker) -> dict[Case, Held]:
    """Check each case's answers, a whole cell at once as in a run: only all of them show it is suspect."""
    cells: dict[Cell, list[Answer]] = defaultdict(list)
    for case, turns in answers.items():
        cells[case.cell] += turns
    held = {}
    for cell, own in cells.items():
        try:
            scores = checker.check(own)
        except (Exception, SystemExit) as error:
            raise HeedbenchError(
                f"The search stopped, since a check raised {describe_error(error)}"
            ) from None
        for answer, score in zip(own, scores, strict=True):  # a conversation's last turn has its verdicts
            faults = [verdict for verdict in score.verdicts if verdict.followed is False or verdict.unknown]
            held[Case(cell, answer.example_id)] = Held(faults, answer.transcript, score.suspect_reason)
    return held
