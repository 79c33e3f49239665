"""Deleting runs, with all that came of them and that no other run needs."""

import json
import shutil
import uuid
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..core import InputError, Json
from ..store import Files, Store, files_by_run, paths, purging, refuse_while_in_use, schemas
from ..warehouse import BUILD_FILES, builds_folder, folder_in_cache
from ._info import current_file
from ._inventory import Inventory, folder_of, images_in, is_stray
from ._marks import retract
from ._reuse import StoredReplies

# The plan goes last, so that a purge that was stopped can be repeated.
_ORDER = {"images": 0, "examples": 2, "cells": 3, paths.RUNS: 4}


@dataclass(frozen=True)
class Purge:
    store: Store
    runs_seen: dict[str, Files]  # the store as it was when this was planned
    run_ids: list[str]
    deleted: dict[str, int]  # the size of each file that goes
    kept_replies: dict[str, list[Json]]  # by the file that goes: its rows that other runs took
    takers: dict[str, int]  # by run: how many replies it took
    same_messages: dict[str, int]  # by run: how many of the users' messages it asked too
    kept_examples: int  # files that those runs share
    other_reports: list[str]
    strays: list[str]  # stray files that stay, since nothing says whose they are

    def carry_out(self) -> None:
        """Delete the files, unless a run is writing or has written since planning, and so may need them."""
        with purging(self.store):
            if files_by_run(self.store) != self.runs_seen:
                raise InputError("Nothing was deleted, as the store has changed meanwhile. Try again.")
            self._delete()

    def _delete(self) -> None:
        for run_id in self.run_ids:
            retract(self.store, run_id)
        _delete_derived(self.store)
        for path, replies in self.kept_replies.items():
            name = f"{paths.result_of(path)}-{uuid.uuid4().hex[:12]}"
            if replies:
                table = pa.Table.from_pylist(replies, schemas.GENERATIONS)
                self.store.write(paths.part(path.rpartition("/")[0], name), table)
            self.store.delete(path)
        for path in sorted(self.deleted, key=lambda path: _ORDER.get(folder_of(path), 1)):
            self.store.delete(path)
            if self.store.is_local and path.count("/") > 1:
                with suppress(OSError):  # the folder stays unless it is empty now
                    Path(self.store.root, path).parent.rmdir()
        remaining = set(map(paths.run_of, self.store.listing(paths.GENERATIONS)))
        for run_id in {*self.run_ids, *map(paths.run_of, self.deleted)} - remaining - {None}:
            if not self.store.exists(paths.run(str(run_id))):
                self.store.delete(paths.retracted(str(run_id)))


def plan_purge(inventory: Inventory, run_ids: list[str]) -> Purge:
    """Work out what a purge would delete and keep, and change nothing.

    Retracted runs count among those that need their files, as they can be restored.
    """
    refuse_while_in_use(inventory.store)
    purged = [run_id for run_id in inventory.runs if inventory.is_purged(run_id) and run_id not in run_ids]
    others = [run_id for run_id in inventory.runs if run_id not in (*run_ids, *purged)]
    named = {path for path in inventory.files if any(run_id in path for run_id in run_ids)}
    going = {path for path in named if paths.run_of(path) is None or folder_of(path) != paths.RETRACTED}

    own = StoredReplies(inventory, run_ids)
    taken = {run_id: own.taken_by(run_id) for run_id in others}
    needed = {run_id: taken[run_id] | own.in_steps_of(run_id) for run_id in others}
    all_taken, all_needed, left_over = _union(taken, others), _union(needed, others), set[str]()
    if purged:  # what an earlier purge kept for these runs alone can go now
        earlier = StoredReplies(inventory, purged)
        left_over = left_over.union(*map(earlier.needed_by, run_ids)).difference(
            *map(earlier.needed_by, others)
        )
    kept_replies = {}
    for run_id in [*run_ids, *purged]:
        for path in inventory.files_in(run_id, paths.GENERATIONS):
            replies = inventory.rows([path], schemas.GENERATIONS)
            if run_id in purged:
                kept = [reply for reply in replies if reply["reply_id"] not in left_over]
            else:  # a call that only looks like another run's may have reasoned about a message that must go
                kept = [
                    r if r["reply_id"] in all_taken else r | {"reasoning": None, "original": None}
                    for r in replies
                    if r["reply_id"] in all_needed
                ]
            if kept != replies:
                going.add(path)
                kept_replies[path] = kept
            elif kept:
                going.discard(path)

    shared = _SharedFiles(inventory, run_ids, others)
    reports = _reports_naming(inventory, run_ids, named)
    going |= {*shared.unneeded(), *reports}
    return Purge(
        inventory.store,
        inventory.runs,
        run_ids,
        {path: inventory.files[path].size for path in sorted(going)},
        kept_replies,
        {run_id: len(ids) for run_id, ids in needed.items() if ids},
        shared.same_messages(),
        len(shared.own & shared.needed),
        reports,
        [path for path in inventory.files if is_stray(path) and path not in going],
    )


class _SharedFiles:
    """The files of examples and images, which runs share, since they are named by their content."""

    def __init__(self, inventory: Inventory, run_ids: list[str], others: list[str]) -> None:
        self._files = [path for path in inventory.files if folder_of(path) in ("examples", "images")]
        self._of_others = {run_id: inventory.examples_of(run_id) for run_id in others}
        self.own = set[str]().union(*map(inventory.examples_of, run_ids))
        self.needed = set[str]().union(*self._of_others.values())
        self._messages, self._images = {}, {}
        for path in (path for path in self._files if folder_of(path) == "examples"):
            examples = inventory.rows([path], schemas.EXAMPLES, ["turns"])
            self._messages[path], self._images[path] = _users_messages(examples), images_in(examples)
        self._asked = _union(self._messages, self.own)

    def unneeded(self) -> list[str]:
        """The purged runs' examples and images that no other run needs, with their stray copies.

        That includes the examples of a run that was stopped before it had an id, if they share a user's
        message.
        """
        alike = {path for path, messages in self._messages.items() if messages & self._asked}
        examples = {path for path in self.own | alike if not is_stray(path)} - self.needed
        images = _union(self._images, examples) - _union(self._images, self.needed)
        stems = tuple(path.rpartition(".")[0] for path in examples | images)
        return [path for path in self._files if path.startswith(stems)]

    def same_messages(self) -> dict[str, int]:
        found = {
            run_id: _union(self._messages, files) & self._asked for run_id, files in self._of_others.items()
        }
        return {run_id: len(messages) for run_id, messages in found.items() if messages}


def _union(sets: dict[str, set[str]], keys: Iterable[str]) -> set[str]:
    return {item for key in keys for item in sets.get(key, ())}


def _users_messages(examples: list[Json]) -> set[str]:
    turns = (turn for example in examples for turn in json.loads(example["turns"]))
    return {json.dumps(m.get("content")) for turn in turns for m in turn["messages"] if m["role"] == "user"}


def _reports_naming(inventory: Inventory, run_ids: list[str], own: Collection[str]) -> list[str]:
    """Other runs' reports that name any of these runs, since a report can quote its baseline's answers."""
    reports = [path for path in inventory.files if folder_of(path) == "reports" and path not in own]
    ours = [path for path in reports if not is_stray(path)]

    def names_one(path: str) -> bool:
        page = inventory.store.read_bytes(path)
        return any(run_id.encode() in page for run_id in run_ids)

    return [path for path, found in zip(ours, inventory.map(names_one, ours), strict=True) if found]


def _delete_derived(store: Store) -> None:
    """Delete the DuckDB files and cached marts. A DuckDB file would keep the bytes of deleted rows."""
    for file in builds_folder(store).glob("*"):
        if BUILD_FILES.fullmatch(file.name) or file == current_file(store):
            file.unlink(missing_ok=True)
    shutil.rmtree(folder_in_cache(store), ignore_errors=True)
