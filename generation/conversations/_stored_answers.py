"""Stored answers, read back as their checkers and their judge see them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ...checkers import Checker, find_checker
from ...core import Answer, Cell, Example, Json, SuiteCode, Transcript
from ...store import Store, schemas
from .._examples import load_examples
from .._results import CellGroup
from ._turns import tool_calls_in

PLACE = ["result_id", *Cell._fields, "example_id", "turn", "sample"]
_REPLY = ["reply_id", "status", "response", "untrimmed", "tool_calls", "finish_reason"]
_COLUMNS = [*PLACE, *_REPLY, "steps", "added_to_history", "cut_short"]


@dataclass(slots=True)
class StoredAnswer:
    place: Json  # the columns of PLACE
    reply_id: str | None
    example: Example
    answer: Answer


def read_answers(store: Store, group: CellGroup) -> list[tuple[Checker, list[StoredAnswer]]]:
    """Each cell's checker, and its answers in the order of their rows."""
    examples = {(cell, example.id): example for cell, example in load_examples(store, group.examples_hash)}
    rows: dict[Cell, dict[str, list[Json]]] = defaultdict(lambda: defaultdict(list))
    for row in store.read([group.answers], schemas.ANSWERS, _COLUMNS).to_pylist():
        rows[Cell(row["task"], row["setting"], row["variant"])][row["example_id"]].append(row)
    found = []
    for cell, by_example in rows.items():
        checker = find_checker(examples[cell, next(iter(by_example))].checker, group.code)
        answers = [
            answer
            for example_id, own in by_example.items()
            for answer in answers_of(examples[cell, example_id], own, checker, group.code)
        ]
        found.append((checker, answers))
    return found


def answers_of(
    example: Example, rows: list[Json], checker: Checker, code: SuiteCode | None
) -> Iterator[StoredAnswer]:
    """Rebuild one example's answers, each with its history, from its rows of ANSWERS.

    Each turn follows sample 0 of the turns before it, unless its own sample has a history.
    """
    turns = {turn.number: turn for turn in example.turns}
    leading = {0} | {row["sample"] for row in rows if row["added_to_history"]}
    histories: dict[tuple[int, int], tuple[list[Json], Transcript]] = {}  # by sample and turn
    for sample in leading:
        sent, transcript = [], Transcript()
        for row in sorted((row for row in rows if row["sample"] == sample), key=lambda row: row["turn"]):
            turn = turns[row["turn"]]
            transcript = transcript.with_messages(turn.messages, turn.number)
            history = histories[sample, turn.number] = sent + turn.messages, transcript
            sent = sent + json.loads(row["added_to_history"] or "[]")
            if turn is not example.turns[-1]:
                transcript = _answer(row, example.id, {}, *history, checker, code).transcript
    for row in rows:
        history = histories[row["sample"] if row["sample"] in leading else 0, row["turn"]]
        answer = _answer(row, example.id, turns[row["turn"]].expected, *history, checker, code)
        yield StoredAnswer({name: row[name] for name in PLACE}, row["reply_id"], example, answer)


def _answer(
    row: Json,
    example_id: str,
    expected: Json,
    messages: list[Json],
    before: Transcript,
    checker: Checker,
    code: SuiteCode | None,
) -> Answer:
    return Answer(
        example_id,
        expected,
        (checker.keeps_whitespace and row["untrimmed"]) or row["response"],
        row["turn"],
        row["sample"],
        tool_calls_in(row["tool_calls"]),
        steps=json.loads(row["steps"] or "[]"),
        messages=list(messages),
        code=code,
        finish_reason=row["finish_reason"],
        is_refusal=row["status"] == "refused",
        before=before,
        cut_short=row.get("cut_short"),
    )
