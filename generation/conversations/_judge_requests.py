"""Asking a judge about an answer. Its replies are bought and kept like any others."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from ...checkers.own_prompt import FEWEST_RIGHT, JUDGEMENT_SCHEMA, KNOWN_CASES, judge_messages, read_judgement
from ...core import Answer, Cell, Json, Judgement, Statement, StatementAt
from ...endpoints import CachePoint, Prompt, Reply
from ...store import Store
from ...store.paths import run_of_result
from .._prefixes import MIN_CACHED_BYTES
from .._requests import Request
from .._results import CellGroup, Result
from ._sessions import Ask
from ._stored_answers import read_answers

MOST_ATTEMPTS = 3  # that one run buys for one question


class _JudgeRequest(Request):
    """A request for a judgement. Its key omits the schema, so a reply is reused whether or not it had one."""

    def prompt(self, images: Mapping[str, bytes] | None = None) -> Prompt:
        return replace(super().prompt(images), reply_schema=JUDGEMENT_SCHEMA)


@dataclass(frozen=True)
class Question:
    """Whether one statement holds of one answer."""

    judge: Result
    cell: Cell
    answer: Answer
    statement: Statement
    shares_reply: bool = False  # other statements are about the same steps

    @property
    def text(self) -> str:
        return self.statement.text if isinstance(self.statement, StatementAt) else self.statement

    @property
    def step(self) -> int | None:
        return _step_of(self.statement)

    def request(self, attempt: int = 0) -> Request:
        """The request to the judge. It ignores the answer's sample, so equal answers share a judgement."""
        messages = judge_messages(self.statement, self.answer, attempt)
        place = self.judge, self.cell, self.answer.example_id, self.answer.turn
        return _JudgeRequest(*place, attempt, messages, [], 0, _cache_points(messages, self.shares_reply))


class Judged(NamedTuple):
    question: Question
    reply: Reply  # the last
    judgement: Judgement | None


def questions_about(
    judge: Result, cell: Cell, answer: Answer, statements: Iterable[Statement]
) -> list[Question]:
    distinct = list(dict.fromkeys(statements))
    by_step = Counter(map(_step_of, distinct))
    return [
        Question(judge, cell, answer, statement, by_step[_step_of(statement)] > 1) for statement in distinct
    ]


def read_questions(store: Store, group: CellGroup, judge: Result) -> list[tuple[Json, Question]]:
    """Every question for the judge about a group's stored answers, each with its answer's PLACE columns."""
    return [
        (stored.place, question)
        for checker, answers in read_answers(store, group)
        if checker.statements
        for cell in [Cell(*(answers[0].place[name] for name in Cell._fields))]
        for stored in answers
        for question in questions_about(judge, cell, stored.answer, checker.statements(stored.answer))
    ]


async def ask_judge(question: Question, ask: Ask, *, tries_anew: bool = True) -> Judged:
    """Ask until a reply can be read, but at most MOST_ATTEMPTS times.

    With `tries_anew`, what earlier runs stored uses up no attempt, so that no failure is final.
    A request that fails has been retried already, and one that a filter blocks is left to a later run.
    """
    attempts, used, own_id = count(), 0, question.judge.id
    while True:
        reply = await ask(question.request(next(attempts)))
        if not reply.answered:
            return Judged(question, reply, None)
        text = "" if reply.filtered else reply.response or ""
        if judgement := read_judgement(text, question.answer.transcript):
            return Judged(question, reply, judgement)
        if not tries_anew or run_of_result(reply.bought_by or own_id) == run_of_result(own_id):
            used += 1
            if reply.filtered or used >= MOST_ATTEMPTS:
                return Judged(question, reply, None)


async def ask_known_cases(judge: Result, ask: Ask) -> list[Judged]:
    """Judge each of KNOWN_CASES, in order.

    A later run asks the unreadable ones anew only if that may yet let the judge pass.
    """
    questions = [Question(judge, Cell("known cases"), case.answer, case.statement) for case in KNOWN_CASES]
    found = await asyncio.gather(*(ask_judge(question, ask, tries_anew=False) for question in questions))
    verdicts = [(own.judgement, case.holds) for own, case in zip(found, KNOWN_CASES, strict=True)]
    right = sum(judgement.holds == holds for judgement, holds in verdicts if judgement)
    missing = sum(judgement is None for judgement, _ in verdicts)
    if right < FEWEST_RIGHT <= right + missing:
        return await asyncio.gather(*(ask_judge(question, ask) for question in questions))
    return found


def _step_of(statement: Statement) -> int | None:
    return statement.step if isinstance(statement, StatementAt) else None


def _cache_points(messages: list[Json], shares_reply: bool) -> tuple[CachePoint, ...]:
    """Cache points in the JSON that a judge is shown: after the tested prompt, the chat and the reply."""
    task, case = (message["content"] for message in messages)
    marks = ["\n  }", '\n "reply": ', *(['\n "statement": '] if shares_reply else [])]
    ends = sorted({case.find(mark) for mark in marks} - {-1})
    return tuple(CachePoint(1, end) for end in ends if len((task + case[:end]).encode()) >= MIN_CACHED_BYTES)
