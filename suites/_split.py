"""Splitting a suite into a part to train on and a part to evaluate on. No cluster is in both."""

import re
from dataclasses import replace

from ..core import Example, InputError, Suite
from ._seeded import chance

EVAL_SHARE = 0.25


def part_of(cluster: str) -> str:
    """Assign a cluster to `train` or `eval` by its name alone, so that no edit of a suite moves it."""
    return "eval" if chance(f"split:{cluster}") < EVAL_SHARE else "train"


def split_suite(suite: Suite, part: str) -> Suite:
    """Return the suite's `train` or `eval` part, as a suite of its own.

    The part goes into the name, since its scores are not the whole suite's.
    """

    def belongs(example: Example) -> bool:
        return not example.special and part_of(example.cluster) == part

    examples = {
        cell: [example for example in rows if example.special or belongs(example)]
        for cell, rows in suite.examples.items()
        if any(map(belongs, rows))
    }
    if not examples:
        raise InputError(f"The suite {suite.name} is too small to split: its {part} part has no example.")
    warnings = suite.warnings
    if left_out := [cell for cell in suite.examples if cell not in examples]:
        warnings += (
            f"The {part} part of {suite.name} has no example in {len(left_out)} of its "
            f"{len(suite.examples)} cells, such as {left_out[0]}. Its scores leave them out.",
        )
    ending = f"+{suite.arm}" if suite.arm else ""
    name = f"{suite.name.removesuffix(ending)}:{part}{ending}"
    return replace(suite, name=name, examples=examples, warnings=warnings)


def whole_suite_name(name: str) -> tuple[str, str | None]:
    """Split a name such as `ifeval:train` into the whole suite's name and the part, which may be None."""
    found = re.fullmatch(r"([^+]*):(train|eval)(\+.*)?", name)
    return (found[1] + (found[3] or ""), found[2]) if found else (name, None)
