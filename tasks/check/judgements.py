"""A group's stored judgements, as its checkers take them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...checkers import Checker
from ...checkers.own_prompt import FEWEST_RIGHT, listed, name_of
from ...core import Answer, Json, Judgement, Statement, StatementAt
from ...generation.conversations import PLACE, StoredAnswer
from ...labels import conversation_hash
from ...store import with_todays_advice

_NOT_ASKED = "No judge was asked about this answer. `heedbench score --judge MODEL` asks one."


class StoredJudgements:
    """The rows of one file of JUDGEMENTS, by answer and statement."""

    def __init__(self, rows: list[Json]) -> None:
        self._by_place: dict[tuple[object, ...], dict[Statement, Json]] = defaultdict(dict)
        for row in rows:
            if row["known_answer"] is None:
                statement = (
                    row["statement"] if row["step"] is None else StatementAt(row["statement"], row["step"])
                )
                self._by_place[tuple(row[name] for name in PLACE)][statement] = row
        self._on_known_cases = _outcome_of([row for row in rows if row["known_answer"] is not None])

    def added_to(self, stored: StoredAnswer, checker: Checker) -> Answer:
        """The answer with its judgements, and with the reason for each that is missing."""
        answer = stored.answer
        if not checker.statements:
            return answer
        rows, found, missing = self._by_place[tuple(stored.place.values())], {}, {}
        for statement in checker.statements(answer):
            if not (row := rows.get(statement)):
                missing[statement] = _NOT_ASKED
            elif row["holds"] is None:
                missing[statement] = with_todays_advice(row["reason"])
            else:
                found[statement] = Judgement(row["holds"], row["reason"])
        return replace(answer, judgements=found, unjudged=missing)

    def about_the_judge(self, answer: Answer) -> Json:
        """The columns of SCORES that say how this answer's judge did on the known cases, if it has one."""
        return self._on_known_cases if answer.judgements or answer.unjudged else {}


def for_labels(answers: list[StoredAnswer]) -> Iterator[Json]:
    """For each answer of a judged cell, the columns of SCORES that say what a label would belong to."""
    turns: dict[tuple[str, int], list[Answer]] = defaultdict(list)
    for answer in sorted((stored.answer for stored in answers), key=lambda answer: answer.turn):
        turns[answer.example_id, answer.sample].append(answer)
    for stored in answers:
        own, statements = turns[stored.answer.example_id, stored.answer.sample], defaultdict(dict)
        for check in (check for turn in own for check in turn.expected.get("checks", ()) if "judge" in check):
            when = f"Before {' or '.join(listed(check['before']))}: " if "before" in check else ""
            statements[name_of(check)][when + check["judge"]] = None
        if statements and stored.answer is own[-1]:
            yield {
                "conversation": conversation_hash(turn.transcript for turn in own),
                "statements": [(rule, "\n".join(texts)) for rule, texts in statements.items()],
            }
        else:
            yield {}


def _outcome_of(known_cases: list[Json]) -> Json:
    if not known_cases:
        return {}
    right = sum(row["holds"] == row["known_answer"] for row in known_cases)
    missing = [row["reason"] for row in known_cases if row["holds"] is None]
    doubt = f"The judge got {right} of {len(known_cases)} known cases right, and needs {FEWEST_RIGHT}"
    if missing:
        doubt += f"; it gave no judgement on {len(missing)}"
    can_yet_pass = missing and right + len(missing) >= FEWEST_RIGHT
    doubt += f". {missing[0] if can_yet_pass else 'Choose another --judge.'}"
    return {"known_cases_right": right, "judge_doubt": doubt if right < FEWEST_RIGHT else None}
