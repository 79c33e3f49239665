"""Rows of answers, each of which names its model, suite, cell and example."""

import json
import os
import shlex
from collections import defaultdict
from dataclasses import replace
from functools import partial

from ...core import (
    Cell,
    Config,
    Example,
    InputError,
    Json,
    ModelTraits,
    RunOptions,
    Suite,
    digest,
    printable,
    suite_file,
)
from ...endpoints import Address, Model, Reply, Sent, with_answer_only
from ...generation import Request, Result
from ...generation.asking import ReplyWriter, SentRequest, stored_replies
from ...generation.conversations import Exchange, converse
from ...generation.planning import CheckedRun, Selection, arms_of, check_names, with_judge_model
from ...store import Store
from ...suites import select, split_suite, whole_suite_name
from ._imported import Answering, Imported
from ._row import Place, Row, read_row

_ONLY_FOR_BATCHES = ("samples", "max_tokens", "vision")
_CONTENT = ("status", "response", "untrimmed", "reasoning", "tool_calls", "finish_reason", "sent_params")


class AnswerRows(Imported):
    """Imported rows of answers. They make a result for each model and suite, over the cells they name."""

    def __init__(self, records: list[tuple[str, Json]], options: RunOptions, config: Config) -> None:
        rows = _read_rows(records, options)
        self._suites = _Suites(options)
        self._rows: dict[tuple[str, str], dict[Place, Row]] = defaultdict(dict)  # by model and suite
        for row in rows:
            if self._suites.find(row) and row.needed.model in (options.models or [row.needed.model]):
                self._add(row)
        address = Address("import:" + digest(sorted(row.needed.model_dump_json() for row in rows))[:24])
        selections: dict[tuple[object, ...], Selection] = {}  # results that ask the same share one
        entries, taken = [], 0
        for (model, name), own in self._rows.items():
            cells = frozenset(place[0] for place in own)
            params, deviations = _how_they_were_made(self._suites.by_name[name], list(own.values()))
            if (key := (name, cells, digest(params), deviations)) not in selections:
                suite = replace(self._suites.by_name[name], params=params, deviations=deviations)
                selections[key] = with_judge_model(_selection(suite, cells, options), config, options)
            if selections[key].examples:
                samples = 1 + max(place[3] for place in own)
                entries.append((Model(model, model, address, ModelTraits()), selections[key], samples))
                taken += _count_planned(own, selections[key])
        if not taken:
            raise InputError(
                "The options leave out every answer. Check --model, --task, --setting and --split."
            )
        self.checked = CheckedRun(options, entries)
        self.notes = [
            *dict.fromkeys(text for found in selections.values() for text in found.suite.deviations)
        ]
        if taken < len(rows):
            self.notes.append(f"The options leave out {len(rows) - taken:,} of the {len(rows):,} answers.")

    def _add(self, row: Row) -> None:
        model, cell, suite = row.needed.model, row.place[0], self._suites.find(row)
        if self._rows[model, suite.name].setdefault(row.place, row) is not row:
            raise InputError(f"{row.line}: a second answer of {model} to {cell}, example {row.place[1]}.")

    def answering(self, store: Store, result: Result, writer: ReplyWriter) -> Answering:
        return partial(self._exchanges, result, stored_replies(store, result.source), writer)

    async def _exchanges(
        self, result: Result, known: dict[str, Reply], writer: ReplyWriter, cell: Cell, example: Example
    ) -> list[Exchange]:
        rows = self._rows[result.model.name, result.suite]
        as_planned = replace(result, params=self._suites.by_name[result.suite].params)

        def place_of(request: Request) -> Place:
            return cell, example.id, request.turn, request.sample

        async def look_up(request: Request) -> Reply:
            row = rows.get(place_of(request))
            if not (row and row.reply):
                return Reply("unasked", error="The imported file has no answer for it.")
            # The key holds the place too, since a file may give different answers to equal requests.
            key = digest([replace(request, result=as_planned).key(), result.suite, place_of(request)])
            reply = replace(with_answer_only(row.reply, request.messages))
            if key in known and all(getattr(known[key], name) == getattr(reply, name) for name in _CONTENT):
                return known[key]
            return writer.add(SentRequest(result, key, Sent(reply.sent_params)), reply)

        # A row is the end of an exchange, so no call in it is answered.
        without_results = replace(example, tool_results={}, tool_functions={})
        exchanges = await converse(result, cell, without_results, look_up, past_gaps=True)
        for exchange in exchanges:
            if (row := rows.get(place_of(exchange.request))) and row.steps:
                exchange.steps = row.steps
                exchange.request = replace(exchange.request, messages=exchange.request.messages + row.steps)
        return exchanges


class _Suites:
    """The suites that rows name. A user's own is known by its name once --suite gives its file."""

    def __init__(self, options: RunOptions) -> None:
        self._options, self._part = options.model_copy(update={"split": None}), options.split
        self._whole = {suite.name: suite for name in options.suites for suite in arms_of(name, self._options)}
        self._named: dict[str, tuple[Suite, set[tuple[Cell, str, int]]]] = {}
        self.by_name: dict[str, Suite] = {}

    def find(self, row: Row) -> Suite:
        """Return the row's suite. Raises InputError if it lacks the row's cell, example or turn."""
        if row.needed.suite not in self._named:
            try:
                self._load(row.needed.suite)
            except InputError as error:
                raise InputError(f"{row.line}: {error}") from None
        (suite, turns), (cell, example_id, turn, _) = self._named[row.needed.suite], row.place
        if (cell, example_id, turn) not in turns:
            check_names("cell", [str(cell)], {str(turn[0]) for turn in turns}, place=f"{row.line}: ")
            raise InputError(f"{row.line}: {cell} has no example {example_id!r} with a turn {turn}.")
        return suite

    def _load(self, name: str) -> None:
        plain, part = (name, None) if name in self._whole else whole_suite_name(name)
        part = part or self._part
        whole = self._whole.get(plain) or self._by_name_or_file(plain)
        suite = split_suite(whole, part) if part else whole
        examples = ((cell, example) for cell, rows in whole.examples.items() for example in rows)
        self._named[name] = suite, {(cell, e.id, turn.number) for cell, e in examples for turn in e.turns}
        self.by_name[suite.name] = suite

    def _by_name_or_file(self, name: str) -> Suite:
        """The suite that a row names.

        A suite's file can run code, so a row can name only one that --suite gives too.
        """
        given = {os.path.realpath(file[0]) for file in map(suite_file, self._options.suites) if file}
        if (file := suite_file(name)) and not (name.isprintable() and os.path.realpath(file[0]) in given):
            option = shlex.join(["--suite", printable(name)])
            raise InputError(f"its suite is a file, and data never runs code. If you trust it, add {option}.")
        return arms_of(name, self._options)[0]


def _read_rows(records: list[tuple[str, Json]], options: RunOptions) -> list[Row]:
    if unused := [name for name in _ONLY_FOR_BATCHES if name in options.run_options()]:
        raise InputError(
            f"--{unused[0].replace('_', '-')} is only for a batch's output. Rows say it themselves."
        )
    given = {"model": options.models, "suite": options.suites}
    defaults = {column: names[0] for column, names in given.items() if len(names) == 1}
    return [read_row(line, record, defaults) for line, record in records]


def _selection(suite: Suite, cells: frozenset[Cell], options: RunOptions) -> Selection:
    settings = options.settings or [cell.setting for cell in cells]
    examples = select(suite, settings=settings, **options.model_dump(include={"tasks", "limit", "max_turns"}))
    return Selection(suite, {cell: examples[cell] for cell in examples if cell in cells})


def _count_planned(rows: dict[Place, Row], selection: Selection) -> int:
    examples = ((cell, example) for cell, found in selection.examples.items() for example in found)
    planned = {(cell, example.id, turn.number) for cell, example in examples for turn in example.turns}
    return sum(place[:3] in planned for place in rows)


def _how_they_were_made(suite: Suite, rows: list[Row]) -> tuple[Json, tuple[str, ...]]:
    """The parameters that all the answers share, and a sentence for each unknown or deviation."""
    answered = [row for row in rows if row.reply] or rows
    params = {
        name: value
        for name, value in answered[0].params.items()
        if all(row.params.get(name) == value for row in answered)
    }
    deviations, given = (
        list(suite.deviations),
        params | {"max_tokens": params.get("max_completion_tokens")} | params,
    )
    if unknown := [name for name in suite.params if given.get(name) is None]:
        deviations.append(
            f"The imported answers' {' and '.join(unknown)} {'are' if unknown[1:] else 'is'} unknown."
        )
    for name, planned in suite.params.items():
        if given.get(name) not in (None, planned):
            deviations.append(f"The request's {name} is {json.dumps(given[name])}, not {planned}.")
    if any(row.reply and row.reply.finish_reason is None for row in rows):
        deviations.append(
            "Imported answers have no finish_reason, so whether they were truncated is unknown."
        )
    return json.loads(json.dumps(params, default=str)), tuple(deviations)
