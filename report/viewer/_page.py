"""What every page is given, and what it gives back."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

from duckdb import DuckDBPyConnection

from ...core import Json, digest, suggestion
from ...store import Store
from ._results import NotFound, Result, find_result, read_results

T = TypeVar("T")


@dataclass(frozen=True)
class Visit:
    store: Store
    db: DuckDBPyConnection
    query: list[tuple[str, str]]
    memory: dict[str, dict[Hashable, Any]] = field(default_factory=dict)  # by `state`; all visits share it

    @cached_property
    def results(self) -> dict[str, Result]:
        return read_results(self.db)

    @cached_property
    def state(self) -> str:
        """A hash that changes when a run ends, gets its verdict, is tagged, labelled or retracted."""
        facts = ("result_id", "status", "verdict", "tags")
        runs = [[result.row[name] for name in facts] for result in self.results.values()]
        labels = self.db.execute("SELECT sum(hash(answer_id, rule, label)) FROM history.labels").fetchall()
        return digest([runs, labels])[:16]

    def remembered(self, key: Hashable, work_out: Callable[[], T]) -> T:
        """A value that is worked out once, and again when the store has changed."""
        if self.state not in self.memory:
            self.memory.clear()
        known = self.memory.setdefault(self.state, {})
        if key not in known:
            known[key] = work_out()
        return known[key]

    def result(self, result_id: str) -> Result:
        return find_result(self.results, result_id)

    @cached_property
    def suites(self) -> dict[str, list[Result]]:
        """The current results of each suite, by name, on the newest version of that suite."""
        found: dict[str, list[Result]] = {}
        for result in self.results.values():
            if result.row["is_current"]:
                found.setdefault(result.suite, []).append(result)
        return {suite: sorted(_up_to_date(own), key=lambda r: r.name.lower()) for suite, own in found.items()}

    def outdated(self, suite: str) -> list[Result]:
        """Arms that have not been run since their suite was edited."""
        results = (r for r in self.results.values() if r.suite == suite and r.row["is_current"])
        return [result for result in results if result not in self.suites[suite]]

    def baseline_of(self, result: Result) -> Result | None:
        """An arm's baseline, as the findings pair them: its model's plain result, or else its first arm."""
        own = [r for r in self.suites.get(result.suite, []) if r.row["model"] == result.row["model"]]
        first = min(own, key=lambda r: (r.row["arm"] is not None, r.id), default=None)
        return first if result in own and first is not result else None

    def current(self, suite: str) -> list[Result]:
        if suite not in self.suites:
            raise NotFound(f"The store has no scores on a suite {suite!r}.{suggestion(suite, self.suites)}")
        return self.suites[suite]


def _up_to_date(results: list[Result]) -> list[Result]:
    """Those of a suite's results, given newest first, that have the same data as its newest run.

    A run that only scored old replies again is not taken as the newest, or it would bring old data back.
    """
    newest = min(results, key=lambda result: result.row["trigger"] == "score")
    hashes = {result.row["data_hash"] for result in results if result.row["run_id"] == newest.row["run_id"]}
    return [result for result in results if result.row["data_hash"] in hashes]


class Page(NamedTuple):
    template: str
    values: Json


class Redirect(NamedTuple):
    address: str


def address(path: str, *more: Json, **query: object) -> str:
    """A path with its query. Parameters with no value are left out."""
    merged = {name: value for part in (*more, query) for name, value in part.items()}
    given = [
        _parameter(name, str(one))
        for name, value in merged.items()
        if value is not None and value != ""
        for one in (value if isinstance(value, list | tuple) else [value])
    ]
    return f"{path}?{'&'.join(given)}" if given else path


@lru_cache(maxsize=4096)  # a table has thousands of links, made of the same few names
def _parameter(name: str, value: str) -> str:
    return urlencode({name: value})
