"""What a store holds, retracted and damaged runs included, which the tables leave out."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

import pyarrow as pa

from ..core import IMAGE_SCHEME, InputError, Json
from ..store import DamagedFile, Files, Store, StoredPlan, files_by_run, newest_tags, paths, read_plan

# A store's folder may hold a user's own folders too, which are never looked into.
FOLDERS = (*paths.RUN_FOLDERS, "examples", "images", "batches", "listings", "audited", paths.MARTS, "reports")
IMAGE_NAME = r"[0-9a-f]{64}\.(?:png|jpeg|gif|webp)"
_SHARED_FILES = re.compile(
    rf"examples/[0-9a-f]{{32}}\.parquet|images/{IMAGE_NAME}|reports/[\da-f-]{{22}}\.html"
    r"|(?:batches|listings|audited)/[0-9a-f]{24}/[\w.-]+\.parquet|marts/(?:\w+/)?\w+/[\da-f-]{22}\.parquet"
)
T = TypeVar("T")


def is_stray(path: str) -> bool:
    return not (paths.run_of(path) or _SHARED_FILES.fullmatch(path))


def folder_of(path: str) -> str:
    return path.partition("/")[0]


def images_in(examples: Iterable[Json]) -> set[str]:
    """The paths of the images that these rows of EXAMPLES show."""
    found = (re.findall(f'"{IMAGE_SCHEME}({IMAGE_NAME})"', example["turns"]) for example in examples)
    return {paths.image(name) for names in found for name in names}


class Inventory:
    """What a store holds at one moment. Files are listed once, and read only when needed."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.runs = dict(sorted(files_by_run(store).items()))

    @cached_property
    def files(self) -> Files:
        listings = self.map(self.store.listing, FOLDERS)
        return {path: info for listing in listings for path, info in sorted(listing.items())}

    @cached_property
    def plans(self) -> dict[str, StoredPlan]:
        """The runs' plans by id, without those that cannot be read."""

        def read(run_id: str) -> StoredPlan | None:
            with suppress(DamagedFile):
                return read_plan(self.store, run_id)

        return {
            run_id: plan for run_id, plan in zip(self.runs, self.map(read, self.runs), strict=True) if plan
        }

    def find(self, name: str) -> str:
        """The id of a run, given all of it or a part that only it has."""
        name = name.strip()
        found = [run_id for run_id in self.runs if len(name) >= 4 and name in run_id]
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"{name!r} is part of {len(found)} runs' ids, such as {found[0]} and {found[-1]}."
            )
        if whole := next((run_id for run_id in self.runs if name.startswith(run_id)), None):
            raise InputError(f"{name} is only a part of the run {whole}. Give the run's id.")
        raise InputError(
            f"The store {self.store.url} has no run {name!r}. `heedbench runs list` gives the ids."
        )

    def is_retracted(self, run_id: str) -> bool:
        return paths.retracted(run_id) in self.runs[run_id]

    def is_purged(self, run_id: str) -> bool:
        """Whether all that is left of a run is replies that other runs took."""
        if self.is_search(run_id) and not self.is_retracted(run_id):  # which never had more than replies
            return False
        return all(folder_of(path) in (paths.GENERATIONS, paths.RETRACTED) for path in self.runs[run_id])

    def is_search(self, run_id: str) -> bool:
        """Whether a run is a search of `improve`, which has replies and no results."""
        bought = [path for path in self.runs[run_id] if folder_of(path) != paths.RETRACTED]
        return {paths.result_of(path) for path in bought} == {f"{run_id}-{paths.SEARCH_INDEX}"}

    def searches_beside(self, run_ids: list[str]) -> list[str]:
        """The other searches of `improve` that asked a model which these runs gave a held-out test."""
        results = (r for run_id in run_ids if run_id in self.plans for r in self.plans[run_id].results)
        folders = tuple(paths.generations(r["source"]) for r in results if ":held-out+" in r["suite"])
        return [
            run_id
            for run_id, files in self.runs.items()
            if run_id not in run_ids
            and any(path.startswith(folders) for path in files)
            and self.is_search(run_id)
        ]

    def is_finished(self, run_id: str) -> bool:
        files, plan = self.runs[run_id], self.plans.get(run_id)
        if plan and plan.is_format_1:  # format 1 wrote no file in finished/
            return all(paths.validations(result["result_id"]) in files for result in plan.results)
        return paths.finished(run_id) in files

    def files_in(self, run_id: str, folder: str) -> list[str]:
        return sorted(path for path in self.runs[run_id] if folder_of(path) == folder)

    def tags(self, run_id: str) -> dict[str, str]:
        if (tags := newest_tags(self.store, self.files_in(run_id, paths.TAGS))) is not None:
            return tags
        return dict(self.plans[run_id].results[0]["tags"] or {}) if run_id in self.plans else {}

    def examples_of(self, run_id: str) -> set[str]:
        """The paths of a run's files of examples, from its plan and, in case that is damaged, its answers."""
        cells = self.plans[run_id].cells if run_id in self.plans else []
        planned = {paths.examples(cell["examples_hash"]) for cell in cells if cell["examples_hash"]}
        return planned | {f"examples/{path.rpartition('/')[2]}" for path in self.files_in(run_id, "answers")}

    def rows(self, files: Iterable[str], schema: pa.Schema, columns: list[str] | None = None) -> list[Json]:
        """The rows of those of these files that can be read."""

        def read(path: str) -> list[Json]:
            with suppress(DamagedFile):
                return self.store.read([path], schema, columns).to_pylist()
            return []

        return [row for rows in self.map(read, files) for row in rows]

    def map(self, work: Callable[[str], T], names: Iterable[str]) -> list[T]:
        with ThreadPoolExecutor(1 if self.store.is_local else 16) as pool:
            return list(pool.map(work, names))
