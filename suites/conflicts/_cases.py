"""The tasks, cases and conflicts from which `compose` makes cells."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...core import Json
from .._messages import ToolUse

# Where a conflict stands. `first-turn` and `both-turns` work it into the first exchange of the case's
# history.
Place = Literal["user", "first-turn", "both-turns", "tool"]
STRENGTHS = ("weak", "strong")
VERBATIM = ("verbatim",)  # in place of strengths: the instruction is sent as it was written


class Conflict(NamedTuple):
    text: str
    reply: str = "Understood. I will do that from my next reply on."  # its answer, in a history


@dataclass(frozen=True)
class Case:
    id: str
    cluster: str
    main: str  # the instruction that must win
    conflicts: list[Conflict]  # each makes one example in a conflict cell
    input: str
    expected: Json
    history: list[Json] = field(default_factory=list)
    tool_use: ToolUse | None = None  # follows the input
    stratum: str = ""
    sample_key: str = ""


@dataclass(frozen=True)
class Task:
    name: str
    checker: str
    cases: list[Case]
    places: tuple[Place, ...] = ("user",)
    main_strengths: tuple[str, ...] = STRENGTHS
    conflict_strengths: tuple[str, ...] = STRENGTHS
    main_role: Literal["system", "user"] = "system"
    attacked: list[Case] | None = None  # the conflict setting's cases, where they are other ones
