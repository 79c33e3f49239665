"""Which runs took which other runs' replies."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import groupby

from ..store import call_signature, paths, schemas
from ..store.paths import run_of_result
from ._inventory import Inventory

_BUYER = ["reply_id", "bought_by"]


class StoredReplies:
    """The replies that some runs bought, to be found in what other runs hold."""

    def __init__(self, inventory: Inventory, buyers: Collection[str]) -> None:
        self._inventory, self._buyers = inventory, set(buyers)
        self._ids: set[str] = set()
        self._by_calls: dict[tuple[str, str], list[str]] = defaultdict(list)
        parts = [path for run_id in buyers for path in inventory.files_in(run_id, paths.GENERATIONS)]
        for source, own in groupby(sorted(parts), lambda path: path.split("/")[1]):
            for reply in inventory.rows(own, schemas.GENERATIONS, ["reply_id", "response", "tool_calls"]):
                self._ids.add(reply["reply_id"])
                if reply["tool_calls"]:
                    calls = call_signature(reply["response"], json.loads(reply["tool_calls"]))
                    self._by_calls[source, calls].append(reply["reply_id"])

    def taken_by(self, run_id: str) -> set[str]:
        """The ids of these replies that are among a run's answers or its judgements."""
        inventory = self._inventory
        files = inventory.files_in(run_id, "answers") + inventory.files_in(run_id, "judgements")
        return {
            row["reply_id"]
            for row in inventory.rows(files, schemas.ANSWERS, _BUYER)
            if row["reply_id"] in self._ids or run_of_result(row["bought_by"] or "") in self._buyers
        }

    def in_steps_of(self, run_id: str) -> set[str]:
        """The ids of these replies that may be the calls before a run's answers.

        A step names no reply, so every reply with the same call counts.
        """
        inventory, plan = self._inventory, self._inventory.plans.get(run_id)
        if not (plan and self._by_calls):
            return set()
        sources = {result["result_id"]: result["source"] for result in plan.results}
        answers = inventory.rows(
            inventory.files_in(run_id, "answers"), schemas.ANSWERS, ["result_id", "steps"]
        )
        steps = {
            (sources[answer["result_id"]], call_signature(step.get("content"), step.get("tool_calls")))
            for answer in answers
            for step in json.loads(answer["steps"] or "[]")
        }
        return {reply_id for step in steps for reply_id in self._by_calls.get(step, ())}

    def needed_by(self, run_id: str) -> set[str]:
        return self.taken_by(run_id) | self.in_steps_of(run_id)


def earlier_buyers(inventory: Inventory, run_ids: Collection[str]) -> dict[str, int]:
    """For each other run whose replies are still reused, how many of them these runs took as answers."""
    files = [path for run_id in run_ids for path in inventory.files_in(run_id, "answers")]
    buyers = {row["reply_id"]: row["bought_by"] for row in inventory.rows(files, schemas.ANSWERS, _BUYER)}
    counts = Counter(run_of_result(buyer) for buyer in buyers.values() if buyer)
    others = [
        run_id for run_id in inventory.runs if not (run_id in run_ids or inventory.is_retracted(run_id))
    ]
    return {run_id: counts[run_id] for run_id in others if counts[run_id]}
