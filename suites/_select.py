"""The part of a suite that a run asks for."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..core import Cell, Example, Suite
from ._seeded import chance


def select(
    suite: Suite,
    *,
    tasks: Sequence[str] = (),
    settings: Sequence[str] = (),
    limit: int | None = None,
    max_turns: int | None = None,
) -> dict[Cell, list[Example]]:
    """Pick the cells of the given tasks and settings, each cut to a seeded sample of `limit` examples.

    With no setting named, only default cells are taken. Names that the suite lacks match nothing.
    """
    selected = {}
    for cell, examples in suite.examples.items():
        has_setting = cell.setting in settings if settings else suite.traits[cell].is_default
        if has_setting and (not tasks or cell.task in tasks):
            sample = examples if limit is None else _sample(examples, limit)
            selected[cell] = [_first_turns(example, max_turns) for example in sample]
    return selected


def _sample(examples: list[Example], limit: int) -> list[Example]:
    """Draw an equal share of `limit` from each stratum, plus all special examples, in the suite's order."""
    strata: dict[str, list[Example]] = {}
    for example in examples:
        if not example.special:
            strata.setdefault(example.stratum, []).append(example)
    chosen = {
        example.id
        for stratum in strata.values()
        for example in sorted(stratum, key=_rank)[: math.ceil(limit / len(strata))]
    }
    return [example for example in examples if example.special or example.id in chosen]


def _rank(example: Example) -> tuple[float, str]:
    # Ranking by cluster gives every cell the same inputs. The id orders a cluster that recurs in a cell.
    return chance(example.sample_key or example.cluster), example.id


def _first_turns(example: Example, max_turns: int | None) -> Example:
    if max_turns is None or len(example.turns) <= max_turns:
        return example
    return replace(example, turns=example.turns[:max_turns])
