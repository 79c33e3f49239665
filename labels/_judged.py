"""The verdicts that a judge gave in one result."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from ..core import Json, Transcript, digest
from ..store import DamagedFile, Store, StoredPlan, paths, schemas
from ._record import Key

_PLACE = ["result_id", "task", "setting", "variant", "example_id", "turn", "sample"]


class Judged(NamedTuple):
    """One rule in one conversation, which the judge found kept or broken."""

    place: Json  # of the conversation's last answer
    rule: str
    key: Key
    is_broken: bool
    reason: str

    @property
    def answer_id(self) -> str:
        """The id of the conversation's last answer, exactly as the SQL macro `answer_id` makes it."""
        result_id, *rest = (str(self.place[name]) for name in _PLACE)
        hashed = hashlib.md5(chr(31).join(rest).encode(), usedforsecurity=False)
        return f"{result_id}-{hashed.hexdigest()[:12]}"


def conversation_hash(turns: Iterable[Transcript]) -> str:
    """A hash of what was said and called in a conversation. It is part of the store's format."""
    return digest(
        [
            [step.role, step.text, [[call.name, call.written] for call in step.calls]]
            for transcript in turns
            for step in transcript.steps
        ]
    )[:32]


def read_judged(store: Store, plan: StoredPlan, result_id: str) -> dict[str, list[Judged]]:
    """The judge's verdicts in one result, by rule. Unknown ones are left out, as in a rule's score."""
    found: dict[str, list[Judged]] = {}
    for name in sorted({cell["examples_hash"] for cell in plan.cells_of(result_id)} - {None}):
        for row in _scores(store, paths.part(paths.scores(result_id), name)):
            for rule, statement in row["statements"] or ():
                own = [verdict for verdict in row["verdicts"] if verdict["instruction"] == rule]
                broken = [verdict for verdict in own if verdict["followed"] is False]
                kept = [] if any(v["unknown"] for v in own) else [v for v in own if v["followed"]]
                for verdict in (broken or kept)[:1]:
                    place, key = {name: row[name] for name in _PLACE}, Key(row["conversation"], statement)
                    judged = Judged(place, rule, key, bool(broken), verdict["reason"])
                    found.setdefault(rule, []).append(judged)
    return found


def _scores(store: Store, path: str) -> list[Json]:
    with suppress(DamagedFile):  # the tables report it, and leave its cells without scores
        return store.read(
            [path], schemas.SCORES, [*_PLACE, "verdicts", "conversation", "statements"]
        ).to_pylist()
    return []
