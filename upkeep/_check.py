"""Reading every file of a store, to find what is damaged, missing or out of place."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from ..store import DamagedFile, paths, results_on_retracted_replies, schemas
from ..warehouse import files_needed
from ._advice import ADVICE, LOST_REPLIES
from ._inventory import Inventory, folder_of, images_in, is_stray

_SCHEMAS = {
    paths.RUNS: schemas.RUNS,
    "cells": schemas.CELLS,
    "examples": schemas.EXAMPLES,
    paths.GENERATIONS: schemas.GENERATIONS,
    paths.TOOL_RESULTS: schemas.TOOL_RESULTS,
    "answers": schemas.ANSWERS,
    "judgements": schemas.JUDGEMENTS,
    "scores": schemas.SCORES,
    "validations": schemas.VALIDATIONS,
    "finished": schemas.MOMENTS,
    paths.RETRACTED: schemas.MOMENTS,
    "tags": schemas.TAGS,
    paths.LABELS: schemas.LABELS,
    "gates": schemas.GATES,
    "repeats": schemas.REPEATS,
    "findings": schemas.FINDINGS,
    "batches": schemas.BATCHES,
    "listings": schemas.LISTINGS,
    "audited": schemas.SEEN_LOGS,
}


@dataclass
class Checked:
    files: int
    size: int
    problems: dict[str, list[str]] = field(default_factory=dict)  # by what to do about them
    strays: list[str] = field(default_factory=list)
    reusing_retracted: list[str] = field(default_factory=list)  # ids of results, which no table shows

    def add(self, problem: str, advice: str) -> None:
        self.problems.setdefault(advice, []).append(problem)


@dataclass(frozen=True)
class _Contents:
    """The replies and images that one file refers to."""

    replies: set[str | None] = field(default_factory=set)  # their ids
    images: set[str] = field(default_factory=set)


def check_store(inventory: Inventory) -> Checked:
    ours = [path for path in inventory.files if not is_stray(path)]
    checked = Checked(len(ours), sum(inventory.files[path].size for path in ours))
    checked.strays = list(filter(is_stray, inventory.files))
    read = dict(zip(ours, inventory.map(lambda path: _read(inventory, path), ours), strict=True))
    sound = {path: contents for path, contents in read.items() if contents}
    for path in (path for path in ours if path not in sound):
        checked.add(f"{path} is damaged", ADVICE[folder_of(path)])
    needed = {path for run_id in inventory.runs for path in _needed_by(inventory, run_id)}
    needed.update(*(sound[path].images for path in needed & sound.keys()))
    for path in sorted(needed - inventory.files.keys()):
        checked.add(f"{path} is missing", ADVICE[folder_of(path)])
    _check_replies(inventory, sound, checked)
    checked.reusing_retracted = list(results_on_retracted_replies(inventory.store))
    return checked


def _read(inventory: Inventory, path: str) -> _Contents | None:
    folder, store = folder_of(path), inventory.store
    try:
        if folder == "images":
            return _Contents() if hashlib.sha256(store.read_bytes(path)).hexdigest() in path else None
        if folder == "reports":
            return _Contents() if store.read_bytes(path).rstrip().endswith(b"</html>") else None
        with store.parquet_file(path) as file:
            table = file.read(use_threads=False)
            table.validate(full=True)
    except (DamagedFile, FileNotFoundError):
        return None
    if folder in _SCHEMAS and not _fits(table.schema, _SCHEMAS[folder]):
        return None
    if folder == "examples":
        return _Contents(images=images_in(table.select(["turns"]).to_pylist()))
    if folder not in (paths.GENERATIONS, "answers", "judgements"):
        return _Contents()
    return _Contents(set(table["reply_id"].to_pylist()))


def _fits(found: pa.Schema, schema: pa.Schema) -> bool:
    """Whether a file has this schema's columns. An older file lacks the last ones."""
    return len(found) > 0 and set(found.names) <= set(schema.names) and schema.names[0] in found.names


def _needed_by(inventory: Inventory, run_id: str) -> Iterator[str]:
    has_no_plan = inventory.is_purged(run_id) or inventory.is_search(run_id)
    if has_no_plan or set(inventory.runs[run_id]) == {paths.cells(run_id)}:
        return
    yield from (paths.run(run_id), paths.cells(run_id), *inventory.examples_of(run_id))
    if (plan := inventory.plans.get(run_id)) and inventory.is_finished(run_id):
        judged = {result["result_id"] for result in plan.results if result["judge"]}
        for cell in plan.cells:
            yield from files_needed(cell)
            if cell["examples_hash"] and cell["result_id"] in judged:
                yield paths.part(paths.judgements(cell["result_id"]), cell["examples_hash"])


def _check_replies(inventory: Inventory, sound: dict[str, _Contents], checked: Checked) -> None:
    stored = {id_ for path in sound if folder_of(path) == paths.GENERATIONS for id_ in sound[path].replies}
    for run_id, files in inventory.runs.items():
        taken = {id_ for path in files.keys() & sound.keys() for id_ in sound[path].replies}
        if lost := taken - stored - {None}:
            checked.add(
                f"{len(lost):,} of the replies that run {run_id} holds are not in generations/", LOST_REPLIES
            )
