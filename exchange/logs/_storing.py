"""Storing a log's conversations as the answers of a run, in groups that fit in memory."""

import heapq
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass

import orjson
import pyarrow as pa

from ...core import Example, Json, Suite, digest
from ...endpoints import FILTERED
from ...generation import CellGroup, Job, Result, new_run_id, save_examples
from ...generation.planning import Origin, record_run, results_of, run_row
from ...store import Store, paths, schemas
from ...suites.own_prompt import LOGGED, logged_example
from ._audit import CheckedAudit
from ._entries import Conversation, Unreadable
from ._reading import read_logs
from ._tally import Tally, counted
from ._tools import LoggedTools

CONVERSATIONS_AT_ONCE = 1000
BYTES_AT_ONCE = 16 * 2**20


@dataclass(frozen=True)
class StoredLogs:
    run_id: str
    jobs: list[Job]


def store_logs(store: Store, audit: CheckedAudit, origin: Origin) -> StoredLogs:
    """Store an audit's conversations as a run. The run is recorded last, once its groups are known."""
    options, run_id, tally = audit.options, new_run_id(), Tally(audit.options.by)
    ((result, selection),) = results_of(audit.run, run_id)
    suite, jobs = selection.suite, list[Job]()
    tools, expected = LoggedTools(), suite.examples[LOGGED][0].turns[0].expected
    entries = tools.noting_calls(
        tally.counted(read_logs(audit.files, options.messages_at, options.by, tools.listed))
    )
    if options.sample:  # by a hash, so that a larger sample holds a smaller one, and reuses its judgements
        entries = heapq.nsmallest(options.sample, entries, key=lambda entry: digest(entry.place))
    of_other_runs = set(store.files("examples"))  # files are named by their content, so runs share them
    try:
        _store_groups(store, result, suite, _groups(entries, suite), jobs)
        tally.refuse_if_useless()
    except BaseException:
        for job in jobs:
            store.delete(job.group.answers)
            if (examples := paths.examples(job.group.examples_hash)) not in of_other_runs:
                store.delete(examples)
        raise
    run: Json = run_row(result, selection, options) | {"gated": audit.run.is_gated}
    run["allow_unanswered"] = 1  # a record that cannot be read has unknown verdicts, and spoils no other
    notes, found = tally.notes(), tally.counts[Conversation] + tally.counts[Unreadable]
    if options.sample and options.sample < found:
        run |= {"limited": True, "example_limit": options.sample}
        notes.insert(0, f"This is a sample of {options.sample:,} of {found:,} conversations.")
    if "tool_names" not in expected:  # else the names were checked against the suite's tools
        notes += tools.notes(expected["checks"])
    if others := audit.other_files:
        notes.append(
            counted("Files that are left out, since they are not named like logs", len(others), others)
        )
    run["deviations"] = " ".join(filter(None, [*notes, run["deviations"]]))
    cell = {"result_id": result.id, **LOGGED._asdict(), **asdict(suite.traits[LOGGED])}
    cells = [
        cell | {"metric": suite.description.metric, "examples_hash": j.group.examples_hash} for j in jobs
    ]
    record_run(store, run_id, origin, [run], cells)
    return StoredLogs(run_id, jobs)


def _groups(
    entries: Iterable[Conversation | Unreadable], suite: Suite
) -> Iterator[list[tuple[Example, Json]]]:
    group, size = [], 0
    for entry in entries:
        opening = entry.messages[: entry.first_tested] if isinstance(entry, Conversation) else []
        group.append((logged_example(suite, entry.place, opening, entry.fields), answer := _answer(entry)))
        size += sum(len(value) for value in answer.values() if value)
        if len(group) == CONVERSATIONS_AT_ONCE or size >= BYTES_AT_ONCE:
            yield group
            group, size = [], 0
    if group:
        yield group


def _answer(entry: Conversation | Unreadable) -> Json:
    """One row of ANSWERS for a whole conversation. Its steps are all from its first reply to its last."""
    if isinstance(entry, Unreadable):
        return {"status": "failed", "error": f"{entry.place} cannot be read: {entry.cause}."}
    *steps, reply = entry.messages[entry.first_tested :]
    return {
        "status": "refused" if entry.finish_reason == FILTERED else "ok",
        "messages": orjson.dumps(entry.messages[: entry.first_tested]),
        "steps": orjson.dumps(steps) if steps else None,
        "response": (reply["content"] or "").strip(),
        "tool_calls": orjson.dumps(reply["tool_calls"]) if "tool_calls" in reply else None,
        "finish_reason": entry.finish_reason,
    }


def _store_groups(
    store: Store, result: Result, suite: Suite, groups: Iterable[list[tuple[Example, Json]]], jobs: list[Job]
) -> None:
    """Write each group while the next is read. `jobs` gains those that were stored, even if one fails."""
    writing: Future[None] | None = None
    with ThreadPoolExecutor(1) as writer:
        for group in groups:
            if writing:
                writing.result()
            writing = writer.submit(lambda own: jobs.append(_store_group(store, result, suite, own)), group)
    if writing:
        writing.result()


def _store_group(store: Store, result: Result, suite: Suite, group: list[tuple[Example, Json]]) -> Job:
    examples_hash = save_examples(store, [(LOGGED, example) for example, _ in group])
    names = result.model.name, result.suite, LOGGED.task, LOGGED.setting
    stored = CellGroup(result.id, examples_hash, names, suite.code)
    place = {"result_id": result.id, **LOGGED._asdict(), "turn": 1, "sample": 0}
    rows = [place | answer | {"example_id": example.id} for example, answer in group]
    store.write(stored.answers, pa.Table.from_pylist(rows, schemas.ANSWERS))
    return Job(result, stored, len(rows))
