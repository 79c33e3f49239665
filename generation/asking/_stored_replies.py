"""The replies that have been bought already."""

import json
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import chain

from ...core import Json
from ...endpoints import ANSWERED, UNFINISHED, Reply
from ...store import DamagedFile, Store, paths, retracted_runs, schemas, stored_plans
from .._model_version import ModelVersion, step_in
from .._requests import Request
from .._results import Result
from ._tool_results import ToolResults

log = logging.getLogger("heedbench")


class KnownReplies:
    """The stored replies that a result's model may take: those of the same model, as it is now."""

    def __init__(self, store: Store, result: Result) -> None:
        model, version = result.model, result.version
        self.tool_results = ToolResults(store, result)
        # A model with no configured endpoint is stored under its server's address.
        moved = {
            url: _answered_rows(store, paths.source(url, model.id, result.snapshot))
            for url in version.moved_from
        }
        self._endpoints = [url for url in moved if moved[url]]
        rows = [row for part in (*moved.values(), _answered_rows(store, result.source)) for row in part]
        sets_cap = "max_tokens" in model.traits.request | model.traits.extra_body
        needs_runs = rows and (sets_cap or model.same_headers or version.step)
        runs = [run for plan in stored_plans(store) for run in plan.results] if needs_runs else []
        rows = _of_this_version(rows, version, runs)
        self._by_key = self._by_shared_key = {row["key"]: Reply(**row) for row in rows}
        if model.same_headers:
            roles = ("model", "judge", "user_model", "attacker")
            own = {run["result_id"] for run in runs if {run[role] for role in roles} & model.same_headers}
            self._by_shared_key = {row["key"]: Reply(**row) for row in rows if row["bought_by"] in own}
        asked = {
            run["request_params"]
            for run in runs
            if (run["model"], run["source"]) == (model.name, result.source)
        }
        self._earlier_params = [p for p in map(json.loads, asked) if "max_completion_tokens" in p]

    def __contains__(self, key: str) -> bool:
        return key in self._by_key

    def __iter__(self) -> Iterator[Reply]:
        return iter(self._by_key.values())

    def find(self, request: Request, shared_key: str | None = None) -> Reply | None:
        """The request's stored reply, if any. A caller that has its `shared_key` can pass it in."""
        if not self._by_key:
            return None
        moved = (request.shared_key(endpoint=url) for url in self._endpoints)
        found = (self._under(key, request) for key in chain([shared_key or request.shared_key()], moved))
        return next(filter(None, found), None) or self._with_another_cap(request)

    def _under(self, shared_key: str, request: Request) -> Reply | None:
        return self._by_key.get(request.own_key(shared_key)) or self._by_shared_key.get(shared_key)

    def _with_another_cap(self, request: Request) -> Reply | None:
        """A reply that was stored under another token cap, if it ended by itself within both caps.

        Either cap gives that reply. In older stores, a suite's max_completion_tokens overrode max_tokens.
        """
        params = request.result.params
        for earlier in self._earlier_params if "max_tokens" in params else ():
            if {**earlier, "max_tokens": params["max_tokens"]} == {
                **params,
                "max_completion_tokens": earlier["max_completion_tokens"],
            }:
                reply = self._under(request.shared_key(earlier), request)
                if (
                    reply
                    and reply.finish_reason != "length"
                    and (reply.completion_tokens or 0) <= params["max_tokens"]
                ):
                    return reply
        return None


def _of_this_version(rows: list[Json], version: ModelVersion, runs: list[Json]) -> list[Json]:
    """The rows that this version of the model may reuse.

    A row of an older store has no version. It is reused unless this run has a `step` other than its run's.
    """
    takes, steps = cache(version.takes), {run["result_id"]: step_in(run["tags"]) for run in runs}

    def is_taken(row: Json) -> bool:
        if row["model_version"]:
            return takes(row["model_version"])
        return not version.step or steps.get(row["bought_by"]) == version.step

    return list(filter(is_taken, rows))


def stored_replies(store: Store, source: str) -> dict[str, Reply]:
    """The answered replies by key."""
    return {row["key"]: Reply(**row) for row in _answered_rows(store, source)}


def _answered_rows(store: Store, source: str) -> list[Json]:
    """A source's answered replies, latest first, so that in a dict by key the earliest of equals counts."""
    left_out = {None, *retracted_runs(store)}
    parts = [path for path in store.files(paths.generations(source)) if paths.run_of(path) not in left_out]
    with ThreadPoolExecutor(1 if store.is_local else 16) as pool:
        rows = [row for part in pool.map(lambda path: _read_part(store, path), parts) for row in part]
    answered = [row for row in rows if row["status"] in ANSWERED and row["finish_reason"] not in UNFINISHED]
    return sorted(answered, key=lambda row: (row["replied_at"], row["reply_id"]), reverse=True)


def _read_part(store: Store, path: str) -> list[Json]:
    try:
        return store.read([path], schemas.GENERATIONS).to_pylist()
    except DamagedFile as damage:
        rows = _copies_in_answers(store, str(paths.result_of(path)))
        outcome = "Copies of its replies stand in for it" if rows else "Its replies will be bought again"
        log.warning(f"{damage} {outcome}, unless it is restored from a backup.")
        return rows


def _copies_in_answers(store: Store, result_id: str) -> list[Json]:
    rows = []
    for path in filter(paths.run_of, store.files(paths.answers(result_id))):
        with suppress(DamagedFile):
            rows += store.read([path], schemas.GENERATIONS).to_pylist()
    return [row for row in rows if row["bought_by"] == result_id]
