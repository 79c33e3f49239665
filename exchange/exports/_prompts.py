"""A suite's prompts, each with its checker and what that expects, as a data set to train on."""

import shlex
from functools import partial
from pathlib import Path

from ...checkers import functions_called, read_messages
from ...core import Config, Example, InputError, Json, RunOptions, Suite
from ...generation import Request
from ...generation.planning import results_of
from ._offline_run import check_offline_run, replies_so_far, requests_so_far
from ._output import Exported, check_output, image_of, json_text, licences_in, training_cautions
from ._training_file import calls_are_readable, for_training, images_in, write_rows

# Columns that are left out where every row has this value.
_USUAL = {
    "tools": "null",
    "tool_results": "{}",
    "labels": "{}",
    "special": False,
    "checker_code": "",
    "exact_arguments": "[]",
}


def export_prompts(options: RunOptions, config: Config, output: Path) -> Exported:
    """Write a row for each request of the suites.

    A chat's later turns hold earlier answers, so they are there only as far as --model has answered.
    """
    check_output(output, options)
    if len(set(options.models)) > 1:
        raise InputError("Give one --model: the one whose stored answers the chats' later turns should hold.")
    for_any_model = options.model_copy(update={"models": options.models or ["any"], "vision": True})
    checked = check_offline_run(for_any_model, config, "")
    rows, later, unreadable, notes = [], 0, 0, checked.warnings
    for result, selection in results_of(checked, "export"):
        known = replies_so_far(config.store_or(options.store), result) if options.models else None
        reached, waiting = requests_so_far(result, selection, known)
        prompts: dict[tuple[object, ...], tuple[Example, Request]] = {}
        for example, request in reached:  # a turn's further requests follow the model's tool calls
            prompts.setdefault((request.cell, example.id, request.turn), (example, request))
        shared = _suite_columns(selection.suite)
        usable = [prompt for prompt in prompts.values() if calls_are_readable(prompt[1].messages)]
        rows += [_row(selection.suite, *prompt) | shared for prompt in usable]
        unreadable += len(prompts) - len(usable)
        later += waiting
        notes += _code_notes(selection.suite)
        if selection.suite.code and selection.suite.code.tool_files:
            notes.append(
                "Warning: tools' functions are not exported, so in these prompts such a call gets no result."
            )
        if judged := selection.suite.description.judged_rules:
            notes.append(
                f"Warning: `reward` refuses prompts with a rule that needs a judge: {', '.join(judged)}."
            )
    if not rows:
        raise InputError("Every prompt holds a call whose arguments are no JSON object, so none is exported.")
    unused = {name for name, usual in _USUAL.items() if all(row[name] == usual for row in rows)}
    write_rows(output, [{name: row[name] for name in row if name not in unused} for row in rows], ["prompt"])
    if unreadable:
        notes.append(
            f"Prompts that are left out, since a call's arguments are no JSON object: {unreadable:,}."
        )
    if with_tools := sum(row["tools"] != _USUAL["tools"] for row in rows):
        notes.append(
            f"Warning: {with_tools:,} of the prompts offer tools, and TRL's GRPO trainer does not read the "
            "column `tools`. Give it those tools as functions, or leave these rows out: a model that is "
            "offered no tool breaks every rule that asks for a call, and keeps every rule that forbids one."
        )
    if later:
        notes.append(
            f"Later turns that are left out, since they hold a model's earlier answers: {later:,}. "
            "To have them, run a model on the suite, and export with that run's --model and other options."
        )
    return Exported(
        len(rows), [*dict.fromkeys(notes), *training_cautions(licences_in(checked), options.split)]
    )


def _code_notes(suite: Suite) -> list[str]:
    needed = [suite.code.checkers, *suite.code.check_files.values()] if suite.code else []
    files = list(dict.fromkeys(code.location for code in needed if code and code.source is not None))
    if not files:
        return []
    options = shlex.join(word for file in files for word in ("--code", file))
    return [
        f"These prompts need your Python. Train with reward_using({', '.join(map(repr, files))}), "
        f"and run them as a suite with {options}."
    ]


def _row(suite: Suite, example: Example, request: Request) -> Json:
    return {
        "prompt": for_training(request.messages),
        "images": images_in(request.messages, partial(image_of, suite)),
        "checker": example.checker,
        "expected": json_text(next(turn.expected for turn in example.turns if turn.number == request.turn)),
        "suite": suite.name,
        **request.cell._asdict(),
        "example_id": example.id,
        "turn": request.turn,
        "cluster": example.cluster,
        "labels": json_text(dict(example.labels)),
        "tools": json_text(example.tools or None),
        "tool_results": json_text(dict(example.tool_results)),
        "special": example.special,
        "exact_arguments": json_text(_exact_arguments(request.messages)),
    }


def _exact_arguments(messages: list[Json]) -> list[str]:
    """The calls' arguments as written, or `[]` if parsing them and writing them again gives the same text."""
    written, again = (
        [function.get("arguments") for function in functions_called(version)]
        for version in (messages, read_messages(for_training(messages)))
    )
    return [] if written == again else [text if isinstance(text, str) else "" for text in written]


def _suite_columns(suite: Suite) -> Json:
    """The columns that let a run of the file ask as the suite does, show its figures and mask its secrets."""
    described = suite.description
    description = {"figures": described.means, "contrasts": described.contrasts}
    description |= {"secrets": described.secrets, "judged_rules": described.judged_rules}
    return {
        "suite_params": json_text(suite.params),
        "suite_description": json_text(description),
        "checker_code": (suite.code and suite.code.location) or "",
    }
