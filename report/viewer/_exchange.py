"""One answer, with its conversation, its verdicts and its score."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...core import Json, Step
from ...warehouse import records
from ..shared import Offence, Passage, ShownAnswer, find_places, offences_of, read_answers, step_text
from ._results import NotFound, Result, find_result, of_results, read_results
from ._tables import sql

_ANSWER_ID = re.compile(r"(\d{8}-\d{6}-[0-9a-f]{6}-\d{3,})-([0-9a-f]{12})")


class FaultyStep(NamedTuple):
    """A step, and the rules that the same words of it broke or left unknown."""

    step: Step
    passage: Passage
    verdicts: list[Json]  # none where the checker gives only a score
    is_broken: bool
    is_aside: bool = False  # it is in a sample that the conversation did not go on from


@dataclass(frozen=True)
class Exchange:
    result: Result
    stored: ShownAnswer
    scored: Json | None  # None in a cell that is not valid

    @property
    def row(self) -> Json:
        """The answer's row of `responses`."""
        return self.stored.row

    @property
    def id(self) -> str:
        return self.row["answer_id"]

    @property
    def messages(self) -> list[Json]:
        """The messages of the last request, which end with any tool calls of this turn and their results."""
        return self.stored.messages

    @property
    def tools(self) -> list[Json]:
        return json.loads(self.row["tools"] or "[]")

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.stored.transcript.steps

    @property
    def is_answered(self) -> bool:
        return self.row["response"] is not None

    @property
    def verdicts(self) -> list[Json]:
        """The answer's rows of `verdicts`: its offences first, then the rest as they were checked."""
        at_fault = [offence.verdict for offence in self.offences]
        return at_fault + [verdict for verdict in self.stored.verdicts if verdict not in at_fault]

    @property
    def verdict(self) -> str:
        """The answer's verdict, as in answers.sql. A broken rule fails an own prompt even if cut short."""
        outcomes = {verdict["outcome"] for verdict in self.stored.verdicts}
        goes_by_rules = self.result.description.is_specification and bool(outcomes)
        if goes_by_rules and "broken" in outcomes:
            return "failed"
        if not self.is_answered:
            return "unanswered"
        if goes_by_rules:
            return "unknown" if "unknown" in outcomes else "passed" if "kept" in outcomes else "uncounted"
        return verdict_of(self.scored)

    @cached_property
    def offences(self) -> list[Offence]:
        return offences_of(self.stored, self.result.description)

    @cached_property
    def faults(self) -> list[FaultyStep]:
        """The steps at fault, the worst first, which a page leads with. A missing reply is not among them."""
        alike: dict[object, list[Offence]] = {}
        for offence in self.offences:
            if offence.step.message["content"] is not None or offence.step.calls:
                key = offence.step.number, offence.passage, offence.verdict["outcome"]
                alike.setdefault(key, []).append(offence)
        if not self.offences and self.verdict in ("failed", "partial"):
            return [FaultyStep(self.steps[-1], Passage(step_text(self.steps[-1])), [], True)]
        return [
            FaultyStep(
                first.step,
                first.passage,
                [offence.verdict for offence in (first, *others)],
                first.verdict["outcome"] == "broken",
                first.step not in self.steps,
            )
            for first, *others in alike.values()
        ]

    def faults_from(self, rule: str | None) -> list[FaultyStep]:
        """The steps at fault, with those of this rule first."""
        return sorted(self.faults, key=lambda fault: all(own["rule"] != rule for own in fault.verdicts))

    @property
    def cautions(self) -> list[str]:
        row, scored = self.row, self.scored
        found = [
            not self.is_answered and f"No answer came ({row['status']}). {row['error'] or ''}",
            row["status"] == "refused" and "The provider refused or filtered the request.",
            row["finish_reason"] == "length" and "The answer stopped at the token limit.",
            not scored and "It has no score, as its cell is not valid.",
            scored
            and not scored["counted"]
            and "No figure counts it: it only helps to score other answers, or no rule applies to it.",
            row["deviation"],
            row["suspect_reason"],
        ]
        return list(dict.fromkeys(caution for caution in found if isinstance(caution, str) and caution))


def verdict_of(scored: Json | None) -> str:
    if not (scored and scored["counted"]):
        return "uncounted"
    if scored["unknown"]:
        return "unknown"
    return "passed" if scored["score"] >= 1 else "partial" if scored["score"] > 0 else "failed"


def split_answer_id(answer_id: str) -> tuple[str, str]:
    """Split an answer's id into its result's id and a hash of its place, which all results share."""
    if not (found := _ANSWER_ID.fullmatch(answer_id.strip())):
        raise NotFound(f"{answer_id!r} is no answer's id. The column `answer_id` of `responses` has them.")
    return found[1], found[2]


def with_scores(query: str) -> str:
    """Put the table `scored` before a query.

    The query can select from `scored`, and takes the parameters `runs` and `results`.
    """
    return f"WITH scored AS (\n{sql('scored')})\nFROM (\n{query}\n)"


def read_exchanges(db: DuckDBPyConnection, results: list[Result], place: str) -> list[Exchange]:
    """The answers that these results have in one place."""
    ids = [f"{result.id}-{place}" for result in results]
    query = with_scores("FROM scored WHERE list_contains($answers, answer_id)")
    scored = {row["answer_id"]: row for row in records(db, query, of_results(results) | {"answers": ids})}
    stored = read_answers(db, [*scored.values(), *find_places(db, set(ids) - scored.keys())])
    return [
        Exchange(result, stored[id_], scored.get(id_))
        for result, id_ in zip(results, ids, strict=True)
        if id_ in stored
    ]


def find_exchange(db: DuckDBPyConnection, answer_id: str, result: Result | None = None) -> Exchange:
    result_id, place = split_answer_id(answer_id)
    if found := read_exchanges(db, [result or find_result(read_results(db), result_id)], place):
        return found[0]
    raise NotFound(f"The result {result_id} has no answer {answer_id}.")
