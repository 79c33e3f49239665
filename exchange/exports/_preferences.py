"""Pairs of a passing and a failing answer to one request, from the results in a store."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core import PLAYED_SETTINGS, Config, InputError, Json, RunOptions, digest, suite_file
from ...endpoints import UNFINISHED
from ...generation import CellGroup, load_examples
from ...generation.conversations import tool_calls_in
from ...generation.planning import check_names, stored_results
from ...store import DamagedFile, Store, open_store, paths, schemas
from ...suites import licence_of, load_suites, part_of, whole_suite_name
from ...suites.own_prompt import LOGGED
from ._output import Exported, check_output, json_text, training_cautions
from ._training_file import calls_are_readable, for_training, images_in, write_rows

log = logging.getLogger("heedbench")
_SKIPPED = "Played and logged conversations are left out, since they are no answers to one request."
_PLACE = ("task", "setting", "variant", "example_id", "turn")
# The finish reasons of answers that the model did not end by itself.
_NOT_BY_CHOICE = ("length", "content_filter", "refusal", *UNFINISHED)


@dataclass(frozen=True)
class _Scored:
    run: Json  # its row of RUNS
    answer: Json  # of ANSWERS
    score: Json  # of SCORES
    prompt: list[Json]
    completion: list[Json]


def export_preferences(options: RunOptions, config: Config, output: Path) -> Exported:
    """Write a pair for each request with a passing and a failing answer, from any samples, models or runs."""
    check_output(output, options)
    store = open_store(config.store_or(options.store))
    # By request and then by answer, so that an answer which was scored again has its latest score.
    requests: dict[str, dict[str, _Scored]] = defaultdict(dict)
    has_whole_conversations = False
    for run, group, is_whole_conversation in _groups(store, options):
        if is_whole_conversation:
            has_whole_conversations = True
            continue
        try:
            for request, scored in _scored_answers(store, run, group):
                if options.split in (None, part_of(scored.score["cluster"])):
                    requests[request][digest(scored.completion)] = scored
        except DamagedFile as damage:
            log.warning(f"{damage} Its answers are left out.")
    usable = [
        [scored for scored in answers.values() if calls_are_readable(scored.prompt + scored.completion)]
        for answers in requests.values()
    ]
    rows = [row for answers in usable if answers and (row := _pair(store, answers))]
    notes = [_SKIPPED] if has_whole_conversations else []
    if not rows:
        cause = f"None of the {len(requests):,} answered requests has both a passing and a failing answer."
        cure = "Run a second model, or ask for --samples at a temperature above 0."
        raise InputError(" ".join([cause, *notes, cure]))
    write_rows(output, rows, ["prompt", "chosen", "rejected"])
    parts = {part_of(row["cluster"]) for row in rows}
    licences = {name: licence_of(name) for name in dict.fromkeys(row["suite"] for row in rows)}
    unpaired = len(requests) - len(rows)
    notes += [f"Requests that lack a passing or a failing answer: {unpaired:,}."] if unpaired else []
    if unreadable := sum(map(len, requests.values())) - sum(map(len, usable)):
        notes.append(
            f"Answers that are left out, since a call's arguments are no JSON object: {unreadable:,}."
        )
    part = options.split or (parts.pop() if parts == {"train"} else None)
    return Exported(len(rows), notes + training_cautions(licences, part))


def _groups(store: Store, options: RunOptions) -> Iterator[tuple[Json, CellGroup, bool]]:
    """The scored groups of cells that the options name, each with its row of RUNS, oldest first.

    With each comes whether it holds whole conversations, played or logged.
    """
    stored = stored_results(store)
    files = filter(suite_file, options.suites)
    suites = [arm.name for name in files for arm in load_suites(name, code=options.code)]
    suites += [name for name in options.suites if not suite_file(name)]
    names = {run["result_id"]: {run["suite"], whole_suite_name(run["suite"])[0]} for run, _ in stored}
    check_names("model", options.models, (run["model"] for run, _ in stored))
    check_names("suite", suites, (name for both in names.values() for name in both))
    check_names("task", options.tasks, (cell["task"] for _, cells in stored for cell in cells))
    check_names("setting", options.settings, (cell["setting"] for _, cells in stored for cell in cells))
    for run, cells in stored:
        if not (
            _among(run["model"], options.models)
            and any(_among(name, suites) for name in names[run["result_id"]])
        ):
            continue
        for examples_hash, task, setting in dict.fromkeys(
            (c["examples_hash"], c["task"], c["setting"]) for c in cells
        ):
            is_played = setting in PLAYED_SETTINGS and (run["user_model"] or run["attacker"])
            if examples_hash and _among(task, options.tasks) and _among(setting, options.settings):
                group = CellGroup(
                    run["result_id"], examples_hash, (run["model"], run["suite"], task, setting)
                )
                if store.exists(group.scores):
                    yield run, group, bool(is_played) or (task, setting) == LOGGED[:2]


def _among(name: str, wanted: list[str]) -> bool:
    return not wanted or name in wanted


def _scored_answers(store: Store, run: Json, group: CellGroup) -> Iterator[tuple[str, _Scored]]:
    """Each whole answer that counts in a figure, with a hash of what it was asked and what was expected."""
    expected = {
        (*cell, example.id, turn.number): [example.checker, turn.expected]
        for cell, example in load_examples(store, group.examples_hash)
        for turn in example.turns
    }
    scores = {_place(row, "sample"): row for row in store.read([group.scores], schemas.SCORES).to_pylist()}
    answers = store.read([group.answers], schemas.ANSWERS).to_pylist()
    histories: dict[tuple[object, ...], list[Json]] = defaultdict(list)
    for row in sorted(answers, key=lambda row: (row["turn"], -row["sample"])):  # sample 0 adds to the history
        history, score = histories[_place(row)[:-1]], scores[_place(row, "sample")]
        messages, steps = history + json.loads(row["messages"] or "[]"), json.loads(row["steps"] or "[]")
        history += json.loads(row["added_to_history"] or "[]")
        if row["response"] is None or row["finish_reason"] in _NOT_BY_CHOICE or row["error"]:
            continue
        prompt, completion = messages[: len(messages) - len(steps)], [*steps, _last_message(row)]
        is_real = all(message["content"] is not None or "tool_calls" in message for message in prompt)
        is_unknown = score["unjudged"] or any(verdict["unknown"] for verdict in score["verdicts"] or ())
        if is_real and score["parts"] and not is_unknown:
            yield (
                digest([prompt, row["tools"], expected[_place(row)]]),
                _Scored(run, row, score, prompt, completion),
            )


def _place(row: Json, *more: str) -> tuple[Any, ...]:
    return tuple(row[name] for name in (*_PLACE, *more))


def _last_message(row: Json) -> Json:
    message = {"role": "assistant", "content": row["untrimmed"] or row["response"]}
    calls = tool_calls_in(row["tool_calls"])
    return message | {"tool_calls": calls} if calls else message


def _pair(store: Store, answers: list[_Scored]) -> Json | None:
    # Silence passes any rule that only forbids, and is nothing to learn.
    said = (a for a in answers if a.answer["response"] or a.answer["tool_calls"])
    chosen = next((answer for answer in said if answer.score["strict"] == 1), None)
    rejected = min(answers, key=lambda answer: answer.score["strict"])
    if not chosen or rejected.score["strict"] == 1:
        return None
    return {
        "prompt": for_training(chosen.prompt),
        "chosen": for_training(chosen.completion),
        "rejected": for_training(rejected.completion),
        "images": images_in(chosen.prompt, lambda name: store.read_bytes(paths.image(name))),
        "tools": json_text(json.loads(chosen.answer["tools"] or "null")),
        "chosen_model": chosen.run["model"],
        "rejected_model": rejected.run["model"],
        "rejected_score": rejected.score["strict"],
        "reason": rejected.score["reason"],
        "suite": chosen.run["suite"],
        **{name: chosen.answer[name] for name in _PLACE},
        "cluster": chosen.score["cluster"],
    }
