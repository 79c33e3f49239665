"""Broken conversations as a `messages_file`. Each history ends where the model then broke a rule."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import orjson

from ...core import Description, InputError, Json, RunOptions, Transcript, suite_file
from ...generation import CellGroup
from ...generation.conversations import PLACE, StoredAnswer, read_answers
from ...store import Store, read_plan, schemas
from ...suites.own_prompt import OwnPrompt, can_be_asked, read_own_prompt
from ._output import writing


def check_failures_file(path: str) -> None:
    if Path(path).suffix.lower() != ".jsonl" or Path(path).expanduser().is_dir():
        raise InputError("--save-failures needs the name of a file that ends in .jsonl.")


def suites_to_save_from(options: RunOptions) -> dict[str, OwnPrompt]:
    """Check that a run's failures can be saved, and return its YAML suites by name."""
    assert options.save_failures
    check_failures_file(options.save_failures)
    paths = [file[0] for file in map(suite_file, options.suites) if file]
    suites = [read_own_prompt(path) for path in paths if path.suffix.lower() in (".yaml", ".yml")]
    if not suites:
        raise InputError("--save-failures needs a suite with `rules`, as a YAML file.")
    target = Path(options.save_failures).expanduser().resolve()
    for own in suites:
        if own.form.messages_file and own.source.beside(own.form.messages_file).resolve() == target:
            raise InputError(
                f"{target.name} is the suite's `messages_file`. Give --save-failures another name."
            )
    return {own.form.name or own.source.path.stem: own for own in suites}


def save_failures(store: Store, run_id: str, path: str, suites: dict[str, OwnPrompt]) -> str:
    """Write a row for each step that first broke a rule, and say what was written.

    `suites` give the values of their messages' `{{marks}}`. Equal histories are written once.
    """
    counts, written = Counter[str](), set[int]()
    with writing(Path(path).expanduser()) as partial, partial.open("wb") as file:
        for group in _groups(store, run_id):
            own = suites.get(group.names[1].partition("+")[0])
            messages = {f"message {message.id}": message for message in own.all_messages} if own else {}
            for stored, history, verdicts in _breaks(store, group):
                message = messages.get(stored.example.cluster)
                row = {"messages": history} | ({"vars": message.vars} if message and message.vars else {})
                if not can_be_asked(history):
                    counts["unaskable"] += 1
                elif (key := hash(orjson.dumps(row))) not in written:
                    written.add(key)
                    broke = {verdict["instruction"]: verdict["reason"] for verdict in verdicts}
                    counts["own rule"] += bool(message and broke.keys() & {r.name for r in message.rules})
                    origin = {"broke": broke, "seen_in": stored.example.id}
                    file.write(orjson.dumps(origin | row, option=orjson.OPT_APPEND_NEWLINE))
    return _summary(path, len(written), counts)


def _summary(path: str, saved: int, counts: Counter[str]) -> str:
    sentences = [f"Histories saved to {path}, each up to a step that broke a rule: {saved:,}."]
    if counts["unaskable"]:
        sentences.append(
            f"Left out, since no user had spoken yet or a call has no result: {counts['unaskable']:,}."
        )
    if counts["own rule"]:
        sentences.append(
            f"The file cannot hold a message's own rules, which {counts['own rule']:,} of them broke."
        )
    return " ".join(sentences)


def _groups(store: Store, run_id: str) -> Iterator[CellGroup]:
    plan = read_plan(store, run_id)
    for run in plan.results:
        cells = plan.cells_of(run["result_id"])
        for name, *place in dict.fromkeys((c["examples_hash"], c["task"], c["setting"]) for c in cells):
            group = CellGroup(run["result_id"], name, (run["model"], run["suite"], place[0], place[1]))
            if (
                name
                and Description.from_json(run["description"]).is_specification
                and store.exists(group.scores)
            ):
                yield group


def _breaks(store: Store, group: CellGroup) -> Iterator[tuple[StoredAnswer, list[Json], list[Json]]]:
    """For each step that broke rules: its answer, the history before it, and those rules' verdicts."""
    broken = {
        _conversation(row): verdicts
        for row in store.read([group.scores], schemas.SCORES, [*PLACE, "verdicts"]).to_pylist()
        if (verdicts := [verdict for verdict in row["verdicts"] or () if verdict["followed"] is False])
    }
    turns: dict[tuple[object, ...], list[StoredAnswer]] = defaultdict(list)
    for _, answers in read_answers(store, group) if broken else ():
        for stored in sorted(answers, key=lambda stored: stored.answer.turn):
            turns[_conversation(stored.place)].append(stored)
    for conversation, verdicts in broken.items():
        transcripts = [stored.answer.transcript for stored in turns[conversation]]
        by_step: dict[int, list[Json]] = defaultdict(list)
        for verdict in verdicts:
            by_step[verdict["step"] or len(transcripts[-1].steps)].append(verdict)
        for step, own in sorted(by_step.items()):
            transcript = next(found for found in transcripts if len(found.steps) >= step)
            yield turns[conversation][-1], _history_before(step, transcript), own


def _conversation(place: Json) -> tuple[object, ...]:
    return place["variant"], place["example_id"], place["sample"]


def _history_before(step: int, transcript: Transcript) -> list[Json]:
    """The messages before a step, without the system message, whose place the suite's prompt takes."""
    messages = (earlier.message for earlier in transcript.steps[: step - 1] if earlier.role != "system")
    history = [{key: value for key, value in message.items() if key != "ending"} for message in messages]
    while history and history[-1]["role"] == "assistant":  # messages in a row came from one request
        history.pop()
    return history
