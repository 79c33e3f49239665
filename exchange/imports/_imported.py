"""Answers that have been read and checked, and storing them as if a run had asked for them."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable
from functools import cache
from itertools import groupby

from ...core import Cell, Example
from ...generation import Job, Result, load_examples, run_blocking
from ...generation.asking import ReplyWriter
from ...generation.conversations import Exchange, answers_table
from ...generation.planning import CheckedRun
from ...store import Store

Answering = Callable[[Cell, Example], Awaitable[list[Exchange]]]


class Imported(ABC):
    """Answers from a file, which have been checked and not yet stored.

    Not a dataclass, which Prefect would walk through, answer by answer, as a flow's parameter.
    """

    checked: CheckedRun
    notes: list[str]  # for the user
    waiting = 0  # requests that these answers lead to, such as the next turns of chats

    @abstractmethod
    def answering(self, store: Store, result: Result, writer: ReplyWriter) -> Answering:
        """Return a function that gives an example's exchanges. Replies new to the store go to `writer`."""


def store_import(store: Store, imported: Imported, jobs: list[Job]) -> None:
    examples_in = cache(lambda examples_hash: load_examples(store, examples_hash))

    async def store_jobs(writer: ReplyWriter) -> None:
        for _, own in groupby(jobs, key=lambda job: job.result.id):
            own = list(own)
            answer = imported.answering(store, own[0].result, writer)
            for job in own:
                chats = [
                    await answer(cell, example) for cell, example in examples_in(job.group.examples_hash)
                ]
                if not imported.waiting:
                    store.write(job.group.answers, answers_table([one for chat in chats for one in chat]))

    with ReplyWriter(store) as writer:
        run_blocking(store_jobs(writer))
