"""Finding the results that took replies from a run which has since been retracted."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import pyarrow as pa

from ..core import Json
from . import paths, schemas
from ._runs import Files, files_by_run, read_plan
from ._store import DamagedFile, Store
from .paths import run_of_result


def results_on_retracted_replies(store: Store) -> dict[str, set[str]]:
    """The ids of the results that rest on retracted replies, each with the runs that bought those replies.

    No table shows these results. Those of the retracted runs themselves are not listed.
    """
    runs = files_by_run(store)
    replies = RetractedReplies(store, runs)
    return {
        result_id: buyers
        for run_id in sorted(runs.keys() - replies.run_ids)
        for result_id, buyers in replies.taken_by(run_id).items()
    }


def call_signature(text: str | None, calls: object) -> str:
    """A text for matching a reply that calls tools with the step made from it. It ignores the calls' ids."""
    listed = calls if isinstance(calls, list) else [calls]
    functions = [call.get("function") for call in listed if isinstance(call, dict)]
    return json.dumps([text or None, functions], sort_keys=True)


class RetractedReplies:
    """The replies that a store's retracted runs bought. `runs` has the files of all its runs."""

    def __init__(self, store: Store, runs: Mapping[str, Files]) -> None:
        self._store, self._runs = store, runs
        self.run_ids = {run_id for run_id, files in runs.items() if paths.retracted(run_id) in files}

    def taken_by(self, run_id: str) -> dict[str, set[str]]:
        """A run's results that took retracted replies, each with the runs that bought those replies."""
        if not self.run_ids:
            return {}
        result_ids = {paths.result_of(path) for path in self._runs[run_id] if path.startswith("answers/")}
        found = {
            result_id: (self._behind_answers(result_id) | self._behind_judgements(result_id)) & self.run_ids
            for result_id in sorted(filter(None, result_ids))
        }
        return {result_id: buyers for result_id, buyers in found.items() if buyers}

    def _behind_answers(self, result_id: str) -> set[str]:
        columns = ["reply_id", "bought_by", "rests_on", "steps"]
        answers = self._rows(self._files(result_id, "answers"), schemas.ANSWERS, columns)
        buyers = {run_of_result(answer["bought_by"] or "") for answer in answers}
        buyers.update(*map(json.loads, {answer["rests_on"] or "[]" for answer in answers}))
        older = [answer for answer in answers if answer["steps"] and answer["rests_on"] is None]
        return buyers | (self._behind_older_steps(result_id, older) if older else set())

    def _behind_judgements(self, result_id: str) -> set[str]:
        """The runs that bought a result's judgements.

        An older file names only the reply, so that is looked up.
        """
        rows = self._rows(self._files(result_id, "judgements"), schemas.JUDGEMENTS, ["reply_id", "bought_by"])
        return {
            run_of_result(row["bought_by"]) if row["bought_by"] else self._buyers.get(row["reply_id"], "")
            for row in rows
        }

    def _behind_older_steps(self, result_id: str, answers: list[Json]) -> set[str]:
        """The retracted runs that bought these answers' tool calls, which older files do not record.

        Steps are matched with replies by their calls. Models often repeat a call, so a step counts as a
        retracted run's only where the result that bought the answer has fewer such replies than its answers
        have such steps.
        """
        try:
            results = read_plan(self._store, run_of_result(result_id)).results
        except DamagedFile:
            return set()
        folders = tuple(paths.generations(row["source"]) for row in results if row["result_id"] == result_id)
        needed: dict[str, Counter[str]] = defaultdict(Counter)
        for answer in {answer["reply_id"]: answer for answer in answers if answer["bought_by"]}.values():
            steps = [step for step in json.loads(answer["steps"]) if step.get("tool_calls")]
            needed[answer["bought_by"]].update(
                call_signature(s.get("content"), s["tool_calls"]) for s in steps
            )
        last_replies = {answer["reply_id"] for answer in answers}
        taken: set[str] = set()
        for buyer, steps in needed.items():
            taken.update(steps - self._calls(self._files(buyer, paths.GENERATIONS), last_replies))
        return {
            run_id
            for run_id in (self.run_ids if taken else ())
            if taken & self._calls((p for p in self._runs[run_id] if p.startswith(folders)), set()).keys()
        }

    def _calls(self, parts: Iterable[str], left_out: set[str]) -> Counter[str]:
        """Count each call signature in these files of replies, skipping the reply ids in `left_out`."""
        return Counter(
            call_signature(reply["response"], json.loads(reply["tool_calls"]))
            for reply in self._rows(parts, schemas.GENERATIONS, ["reply_id", "response", "tool_calls"])
            if reply["tool_calls"] and reply["reply_id"] not in left_out
        )

    @cached_property
    def _buyers(self) -> dict[str, str]:
        """The run of each retracted reply, by the reply's id."""
        parts = [p for run_id in self.run_ids for p in self._runs[run_id] if p.startswith(paths.GENERATIONS)]
        replies = self._rows(parts, schemas.GENERATIONS, ["reply_id", "bought_by"])
        return {reply["reply_id"]: run_of_result(reply["bought_by"]) for reply in replies}

    def _files(self, result_id: str, folder: str) -> list[str]:
        files = self._runs.get(run_of_result(result_id), {})
        return [path for path in files if path.startswith(folder) and paths.result_of(path) == result_id]

    def _rows(self, files: Iterable[str], schema: pa.Schema, columns: list[str]) -> list[Json]:
        """The rows of those of these files that can be read."""

        def read(path: str) -> list[Json]:
            with suppress(DamagedFile):
                return self._store.read([path], schema, columns).to_pylist()
            return []

        with ThreadPoolExecutor(1 if self._store.is_local else 16) as pool:
            return [row for rows in pool.map(read, files) for row in rows]
