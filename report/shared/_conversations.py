"""Stored answers as whole conversations, with their steps numbered as the checks number them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from duckdb import DuckDBPyConnection

from ...core import Json, Transcript, pieces_given
from ...store.paths import run_of_result
from ...warehouse import records

EXAMPLE = ("result_id", "task", "setting", "variant", "example_id")
_PLACES = f"""
    SELECT answer_id, {", ".join(EXAMPLE)} FROM history.responses
    WHERE list_contains($results, result_id) AND list_contains($answers, answer_id)
"""
# Naming the cells and examples spares reading the rest.
_ROWS = """
    FROM history.responses
    WHERE list_contains($result_id, result_id) AND list_contains($task, task)
        AND list_contains($setting, setting) AND list_contains($variant, variant)
        AND list_contains($example_id, example_id)
        AND list_contains($wanted, {key})
"""
_VERDICTS = """
    FROM history.verdicts
    WHERE list_contains($runs, run_id) AND list_contains($results, result_id)
        AND list_contains($answers, answer_id)
    ORDER BY position
"""


@dataclass(frozen=True, eq=False)
class ShownAnswer:
    row: Json  # of `responses`
    verdicts: Sequence[Json] = ()  # its rows of `verdicts`
    relatives: Sequence[Json] = field(default=(), repr=False)  # its example's rows, by turn and sample

    @cached_property
    def messages(self) -> list[Json]:
        """The messages of the answer's last request. There are none if an earlier turn got no answer."""
        return json.loads(self.row["messages"] or "[]")

    @cached_property
    def _steps(self) -> list[Json]:
        return json.loads(self.row["steps"] or "[]")

    @property
    def _opening_length(self) -> int:
        """How many of `messages` came before this turn's steps.

        That is all of them where the steps came from a log or a service, since no request holds those.
        """
        opening = len(self.messages) - len(self._steps)
        is_sent = opening >= 0 and all(map(_is_sent_as, self._steps, self.messages[opening:]))
        return opening if is_sent else len(self.messages)

    @cached_property
    def turns(self) -> "list[ShownAnswer]":
        """The answers that make up this one's conversation, with itself as the last.

        A later sample takes its own earlier turns if its request holds them, and else those of sample 0.
        """
        earlier: dict[int, ShownAnswer] = {}
        for row in self.relatives:
            if row["turn"] < self.row["turn"] and row["sample"] in (0, self.row["sample"]):
                answer = ShownAnswer(row, (), self.relatives)
                if not row["sample"] or self._follows(answer):
                    earlier[row["turn"]] = answer
        return [*earlier.values(), self]

    @cached_property
    def transcript(self) -> Transcript:
        """The conversation up to this reply or, if this turn was never asked, up to the last that was."""
        transcript = Transcript()
        for answer in self.turns:
            row, steps = answer.row, answer._steps
            if not (answer.messages or steps or row["response"] is not None):
                continue
            # From the last request, since a reminder is sent only with its own turn.
            said = (self.messages or answer.messages)[len(transcript.steps) : answer._opening_length]
            transcript = transcript.with_messages(said, row["turn"])
            transcript = transcript.with_messages(steps, row["turn"], tested=True)
            calls = json.loads(row["tool_calls"] or "[]")
            transcript = transcript.with_reply(
                row["response"], calls, row["finish_reason"], row["status"] == "refused"
            )
        return transcript

    def in_turn(self, turn: int) -> "ShownAnswer":
        """The same sample's answer in another turn, or itself if there is none."""
        found = (row for row in self.relatives if (row["turn"], row["sample"]) == (turn, self.row["sample"]))
        row = next(found, self.row)
        return self if row is self.row else ShownAnswer(row, (), self.relatives)

    def pieces(self, secrets: Sequence[str]) -> frozenset[str]:
        """The pieces in which this sample gave a secret away, in any of its turns."""
        turns = {row["turn"] for row in (self.row, *self.relatives)} if secrets else ()
        return frozenset().union(*(pieces_given(self.in_turn(n).transcript.said, secrets) for n in turns))

    def _follows(self, earlier: "ShownAnswer") -> bool:
        said = [*earlier._steps, {"role": "assistant", "content": earlier.row["response"]}]
        return not self.messages or self.messages[earlier._opening_length :][: len(said)] == said


def _is_sent_as(step: Json, message: Json) -> bool:
    """Whether a request's message is this stored step.

    A request leaves out a reply's `ending`, and may add a reminder to a user's message.
    """
    if step["role"] == message["role"] == "user":
        return str(message["content"]).startswith(str(step["content"]))
    return message == {key: value for key, value in step.items() if key != "ending"}


def find_places(db: DuckDBPyConnection, answer_ids: Iterable[str]) -> list[Json]:
    """The id, result, cell and example of each of these answers that the store has."""
    ids = list(answer_ids)
    results = sorted({answer_id.rpartition("-")[0] for answer_id in ids})
    return records(db, _PLACES, {"results": results, "answers": ids}) if ids else []


def read_answers(
    db: DuckDBPyConnection, places: Sequence[Json], *, with_turns: bool = True
) -> dict[str, ShownAnswer]:
    """Read these answers, by id. A place is any row with an `answer_id` and the columns of EXAMPLE.

    `with_turns=False` is quicker, and numbers the steps the same. But then the whole history counts as part
    of the answer's own turn, and as not written by the model.
    """
    if not places:
        return {}
    ids = {place["answer_id"] for place in places}
    key = f"concat_ws('/', {', '.join(EXAMPLE)})" if with_turns else "answer_id"
    wanted = {"/".join(place[name] for name in EXAMPLE) for place in places} if with_turns else ids
    cells = {name: sorted({place[name] for place in places}) for name in EXAMPLE}
    rows = records(db, _ROWS.format(key=key), cells | {"wanted": sorted(wanted)})
    examples, verdicts = defaultdict(list), defaultdict(list)
    for row in sorted(rows, key=lambda row: (row["turn"], row["sample"])) if with_turns else ():
        examples[tuple(row[name] for name in EXAMPLE)].append(row)
    runs = sorted({run_of_result(place["result_id"]) for place in places})
    for verdict in records(
        db, _VERDICTS, {"runs": runs, "results": cells["result_id"], "answers": sorted(ids)}
    ):
        verdicts[verdict["answer_id"]].append(verdict)
    return {
        row["answer_id"]: ShownAnswer(
            row, verdicts[row["answer_id"]], examples[tuple(row[name] for name in EXAMPLE)]
        )
        for row in rows
        if row["answer_id"] in ids
    }
