"""The output of a batch of exported requests. Its replies get the keys that a run would give them."""

import json
from dataclasses import replace

from ...core import Cell, Config, Example, InputError, Json, RunOptions
from ...endpoints import Reply, Sent, read_batch_line
from ...generation import Request, Result, run_blocking
from ...generation.asking import KnownReplies, ReplyWriter, SentRequest
from ...generation.conversations import converse
from ...generation.planning import Selection, results_of
from ...store import Store
from ..exports import check_offline_run, replies_so_far
from ._imported import Answering, Imported

SAME_OPTIONS = "Give `import` the same options, configuration and store as `export requests`."


class BatchOutput(Imported):
    def __init__(self, records: list[tuple[str, Json]], options: RunOptions, config: Config) -> None:
        self._lines = _lines_by_key(records)
        self.checked = check_offline_run(options, config, f"A batch's output needs --model. {SAME_OPTIONS}")
        self._stored: set[str] = set()  # the keys of lines whose request had a reply already
        self._new: dict[str, Reply] = {}
        self._written: dict[str, Reply] = {}
        self._next: set[str] = set()
        for result, selection in results_of(self.checked, "import"):
            known = replies_so_far(config.store_or(options.store), result)
            run_blocking(self._match(result, selection, known))
        self.waiting = len(self._next)
        self.notes = self._notes()

    async def _match(self, result: Result, selection: Selection, known: KnownReplies | None) -> None:
        for cell, examples in selection.examples.items():
            for example in examples:
                await self._match_example(result, cell, example, known)

    async def _match_example(
        self, result: Result, cell: Cell, example: Example, known: KnownReplies | None
    ) -> None:
        answered_here: set[tuple[int, int]] = set()  # turns and samples

        async def look_up(request: Request) -> Reply:
            key, turn, stored = request.key(), request.turn, known and known.find(request)
            if key in self._lines:
                answered_here.add((turn, request.sample))
                if stored:
                    self._stored.add(key)
                elif key not in self._new:
                    self._new[key] = _best_reply(self._lines[key], request)
            elif not stored and any(t < turn or (t, s) == (turn, request.sample) for t, s in answered_here):
                self._next.add(key)
            return stored or self._new.get(key) or Reply("unasked")

        await converse(result, cell, example, look_up, tools=known.tool_results if known else None)

    def _notes(self) -> list[str]:
        unmatched = [
            lines[0][0]
            for key, lines in self._lines.items()
            if key not in self._new and key not in self._stored
        ]
        if len(unmatched) == len(self._lines):
            raise InputError(f"{unmatched[0]}: no line answers a request of this run. {SAME_OPTIONS}")
        failed = {key: reply for key, reply in self._new.items() if not reply.answered}
        notes = [f"New replies: {len(self._new) - len(failed):,}."]
        if self._stored:
            notes.append(f"Lines whose request has a stored reply, which is kept: {len(self._stored):,}.")
        if failed:
            key, reply = next(iter(failed.items()))
            notes.append(
                f"Requests that failed, and will be exported again: {len(failed):,}. "
                f"The first is at {self._lines[key][0][0]}: {reply.error}"
            )
        if unmatched:
            notes.append(
                f"Lines that answer no request of this run, and are left out: {len(unmatched):,}. "
                f"The first is {unmatched[0]}. {SAME_OPTIONS}"
            )
        return notes

    def answering(self, store: Store, result: Result, writer: ReplyWriter) -> Answering:
        known = KnownReplies(store, result)

        async def look_up(request: Request) -> Reply:
            key = request.key()
            if stored := self._written.get(key) or known.find(request):
                return stored
            if key not in self._new:
                return Reply("unasked", error="No imported batch has a reply to it.")
            sent = SentRequest(result, key, Sent(json.dumps(request.prompt().params), attempts=1))
            self._written[key] = writer.add(
                sent, replace(self._new[key], cost=None)
            )  # the cost is unknown, since the batch may have run anywhere
            return self._written[key]

        return lambda cell, example: converse(result, cell, example, look_up, tools=known.tool_results)


def _lines_by_key(records: list[tuple[str, Json]]) -> dict[str, list[tuple[str, Json]]]:
    lines: dict[str, list[tuple[str, Json]]] = {}
    for place, line in records:
        if "body" in line and "response" not in line:
            raise InputError(f"{place}: this is a request. Import the file that the batch wrote.")
        if not isinstance(line.get("custom_id"), str) or not isinstance(line.get("response"), dict | None):
            raise InputError(
                f"{place}: a line of a batch's output has a `custom_id`, and an object as `response`."
            )
        lines.setdefault(line["custom_id"], []).append((place, line))
    return lines


def _best_reply(lines: list[tuple[str, Json]], request: Request) -> Reply:
    """The first of a request's replies that is an answer: one that failed may have been run again."""
    replies = [read_batch_line(line, request.result.model, request.messages) for _, line in lines]
    return next((reply for reply in replies if reply.answered), replies[0])
