"""A run's results, and the jobs that they divide into."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from ..core import Json, SuiteCode
from ..endpoints import Model
from ..store import paths
from ._model_version import ModelVersion

DEFAULT_SNAPSHOT = "default"


@dataclass(frozen=True)
class Result:
    """One run of one model on one suite."""

    id: str
    model: Model
    suite: str
    params: Json
    samples: int
    snapshot: str
    judge: "Result | None" = None  # the same result, with its judge as the model
    version: ModelVersion = field(default_factory=ModelVersion)
    players: "Mapping[str, Result]" = field(default_factory=dict)  # likewise, by role: user and attacker

    @property
    def participants(self) -> "list[Result]":
        """This result, and its counterpart for each other model that it asks: its judge and its players."""
        return [self, *([self.judge] if self.judge else []), *self.players.values()]

    @cached_property
    def source(self) -> str:
        return paths.source(self.model.address.name, self.model.id, self.snapshot)


@dataclass(frozen=True)
class CellGroup:
    """One result's answers for one task in one setting: the unit that is mapped over."""

    result_id: str
    examples_hash: str
    names: tuple[str, str, str, str]  # model, suite, task and setting
    code: SuiteCode | None = None

    @property
    def label(self) -> str:
        return " ".join(self.names)

    @property
    def answers(self) -> str:
        return paths.part(paths.answers(self.result_id), self.examples_hash)

    @property
    def judgements(self) -> str:
        return paths.part(paths.judgements(self.result_id), self.examples_hash)

    @property
    def scores(self) -> str:
        return paths.part(paths.scores(self.result_id), self.examples_hash)


@dataclass(frozen=True)
class Job:
    """The work of getting the answers of one group of cells."""

    result: Result
    group: CellGroup
    size: int  # planned answers
    allow_unanswered: float = 0


def now() -> datetime:
    """The time as the store keeps it: UTC, with no zone attached."""
    return datetime.now(UTC).replace(tzinfo=None)


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:6]}"


def result_id(run_id: str, index: int) -> str:
    return f"{run_id}-{index:03d}"
