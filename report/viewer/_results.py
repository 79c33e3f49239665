"""A result as the pages need it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from ...analysis.compare import plain_suite
from ...core import Description, InputError, Json
from ...store import DamagedFile, Store, paths, read_plan, schemas
from ...warehouse import records
from ..shared import figure_title
from ._tables import sql


class NotFound(InputError):
    """The store has no such thing."""


class Column(NamedTuple):
    """A figure in one setting. A contrast has two settings behind it."""

    figure: str
    setting: str
    title: str
    is_contrast: bool


@dataclass(frozen=True, eq=False)
class Result:
    row: Json  # of `runs`, with some of `usage`

    @property
    def id(self) -> str:
        return self.row["result_id"]

    @property
    def name(self) -> str:
        return "+".join(filter(None, [self.row["model"], self.row["arm"]]))

    @property
    def suite(self) -> str:
        """The suite's name without its arm, so that arms stand together."""
        return plain_suite(self.row["suite"], self.row["arm"])

    @property
    def is_audit(self) -> bool:
        return self.row["trigger"] == "audit"

    @cached_property
    def description(self) -> Description:
        return Description.from_json(self.row["description"])

    @property
    def columns(self) -> list[Column]:
        """The figures that are shown.

        The one to rank by comes first: the harder side of the suite's first contrast.
        """
        suite = self.description
        hardest = next((contrast.minus for contrast in suite.contrasts), None)
        settings = sorted(suite.settings, key=lambda setting: setting != hardest)
        means = [(mean.name, setting, False) for mean in suite.means for setting in settings]
        contrasts = [(c.name, f"{c.first}-{c.minus}", True) for c in suite.contrasts]
        return [Column(f, s, figure_title(suite, f, s), two) for f, s, two in means + contrasts]

    def examples(self, store: Store, task: str | None, setting: str | None) -> list[Json]:
        """The result's rows of EXAMPLES in a task and a setting, or in all. Empty if a file is lost."""
        with suppress(DamagedFile):
            files = {
                paths.examples(cell["examples_hash"])
                for cell in read_plan(store, self.row["run_id"]).cells_of(self.id)
                if cell["examples_hash"]
                and task in (None, cell["task"])
                and setting in (None, cell["setting"])
            }
            rows = store.read(sorted(files), schemas.EXAMPLES).to_pylist()
            return [row | {"labels": json.loads(row["labels"] or "{}")} for row in rows]
        return []


def read_results(db: DuckDBPyConnection) -> dict[str, Result]:
    """Every result by its id, the newest first."""
    return {row["result_id"]: Result(row) for row in records(db, sql("results"))}


def find_result(results: dict[str, Result], result_id: str) -> Result:
    if result_id not in results:
        raise NotFound(f"The tables have no result {result_id!r}. Its run may have been retracted.")
    return results[result_id]


def of_results(results: list[Result]) -> Json:
    """The parameters by which a query opens only these results' files."""
    return {"results": [r.id for r in results], "runs": sorted({r.row["run_id"] for r in results})}
