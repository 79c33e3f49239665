"""The whole conversation that an answer belongs to, turn by turn."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...core import Json, Step
from ...warehouse import records
from ..shared import ShownAnswer
from ._exchange import Exchange, find_exchange, verdict_of, with_scores
from ._results import of_results

_PLACE = ("task", "setting", "variant", "example_id")
_OF_EXAMPLE = " AND ".join(f"{name} = ${name}" for name in _PLACE)
_VERDICTS = f"""
    FROM history.verdicts
    WHERE list_contains($runs, run_id) AND list_contains($results, result_id) AND {_OF_EXAMPLE}
    ORDER BY turn, position
"""


class ChatTurn(NamedTuple):
    number: int
    steps: list[Step]
    row: Json | None  # of `responses`; None in a log, where only the last turn has one
    scored: Json | None  # only where each turn has a score of its own
    verdicts: list[Json]


@dataclass(frozen=True)
class Chat:
    exchange: Exchange  # the answer whose verdicts are in question
    last: ShownAnswer  # the answer that ends the conversation
    scores: dict[str, Json]  # by answer, of all of the example's turns and samples
    verdicts: list[Json]  # of all those answers, where each turn is scored separately

    @cached_property
    def turns(self) -> list[ChatTurn]:
        answers = self.last.turns
        by_turn = {n: list(steps) for n, steps in groupby(self.last.transcript.steps, lambda step: step.turn)}
        if not answers[1:]:  # a prompt, or a log
            last = max(by_turn, default=1)
            rows = {last: self.last.row}
            return [ChatTurn(n, by_turn.get(n, []), rows.get(n), None, []) for n in by_turn or rows]
        return [self._turn(answer, by_turn.get(answer.row["turn"], [])) for answer in answers]

    @property
    def grid(self) -> dict[str, dict[int, Json]]:
        """Each instruction's verdict in each turn, with the instructions in the order they were given."""
        grid: dict[str, dict[int, Json]] = {}
        for turn in self.turns:
            for verdict in sorted(turn.verdicts, key=lambda verdict: verdict["outcome"] == "broken"):
                grid.setdefault(verdict["rule"], {})[turn.number] = verdict
        return grid

    @property
    def samples(self) -> list[Json]:
        """The scores of every answer to the turn in question, if there are several."""
        found = [row for row in self.scores.values() if row["turn"] == self.exchange.row["turn"]]
        return found if found[1:] else []

    def evidence_in(self, step: Step) -> list[str]:
        offences = self.exchange.offences
        return [words for offence in offences if offence.step == step for words in offence.evidence]

    def _turn(self, answer: ShownAnswer, steps: list[Step]) -> ChatTurn:
        row, sent = answer.row, answer.messages
        # As they were sent with this turn: later requests leave its reminder out.
        steps = [
            replace(step, message=sent[step.number - 1]) if step.number <= len(sent) else step
            for step in steps
        ]
        is_scored_once = self.exchange.result.description.is_specification
        verdicts = [verdict for verdict in self.verdicts if verdict["answer_id"] == row["answer_id"]]
        scored = None if is_scored_once else self.scores.get(row["answer_id"])
        return ChatTurn(row["turn"], steps, row, scored, verdicts)


def read_chat(db: DuckDBPyConnection, exchange: Exchange) -> Chat:
    """The whole conversation that an answer belongs to.

    Where a conversation is scored once, any of its turns leads to the verdicts on the whole.
    """
    row, result, relatives = exchange.row, exchange.result, exchange.stored.relatives
    if not relatives[1:]:
        return Chat(exchange, exchange.stored, {}, [])
    last = exchange.stored.in_turn(relatives[-1]["turn"])
    example, verdicts = of_results([result]) | {name: row[name] for name in _PLACE}, []
    if result.description.is_specification:
        exchange = exchange if last is exchange.stored else find_exchange(db, last.row["answer_id"], result)
    else:
        verdicts = records(db, _VERDICTS, example)
        if not any(answer.row is row for answer in last.turns):  # the chat went on from another sample
            last = exchange.stored
    scores = records(db, with_scores(f"FROM scored WHERE {_OF_EXAMPLE} ORDER BY turn, sample"), example)
    return Chat(exchange, last, {s["answer_id"]: s | {"verdict": verdict_of(s)} for s in scores}, verdicts)
