"""What each result of a run will be compared with, settled before anything is bought."""

from dataclasses import dataclass, field
from typing import TypeVar

from ...core import InputError, Json
from ...store import Store, open_store, paths
from ...warehouse import connect
from ..compare import (
    PREVIOUS,
    Extent,
    Side,
    find_named,
    plain_suite,
    previous_results,
    results_of,
    stored_names,
)

T = TypeVar("T")
Key = tuple[str, str]  # a result's model and suite


@dataclass(frozen=True)
class Baseline:
    name: str
    # One stored result for each planned one. `previous` may have none, or add earlier ones from its chain.
    stored: dict[Key, list[Side]] = field(default_factory=dict)
    made: dict[Key, Key] = field(default_factory=dict)  # the baselines that this run is yet to make


def find_baseline(location: str, name: str, planned: list[Json]) -> Baseline:
    """Find what each planned result is compared with.

    If the name fits only some of the planned results, those are the baseline. If it fits all or none, it is
    looked up in the store. A planned result may have an `extent`, which `previous` must cover.
    """
    named = find_named(planned, name)
    if named and len(named.runs) < len(planned):
        if len({run["model"] for run in named.runs}) > 1:
            raise InputError(f"The baseline {name!r} fits several models. Name one.")
        sides = {run["suite"]: _key(run) for run in named.runs}
        others = [run for run in planned if run not in named.runs]
        return Baseline(name, made={_key(run): _on_its_suite(sides, named.arm, run, name) for run in others})
    if not Store(location, patience=0).exists(paths.FORMAT):
        if name == PREVIOUS:
            return Baseline(name, {_key(run): [] for run in planned})
        raise _not_stored(name, "The store is empty.")
    with connect(location) as db:
        if name == PREVIOUS and not find_named(stored_names(db), name):
            store = open_store(location)
            extents = {_key(run): run.get("extent", Extent()) for run in planned}
            return Baseline(name, {key: previous_results(db, store, *key, extents[key]) for key in extents})
        try:
            found, arm = results_of(db, name, "baseline", gating=True)
        except InputError as error:
            raise _not_stored(name, str(error)) from None
    scored = {suite: side for suite, side in found.items() if side.valid_cells}
    return Baseline(name, {_key(run): [_on_its_suite(scored, arm, run, name)] for run in planned})


def is_stored_model(location: str, name: str) -> bool | None:
    """True for a stored model's own name, False for another form of a stored side, and else None."""
    with connect(location) as db:
        named = find_named(stored_names(db), name)
    return named and named.runs[0]["model"] == name


def _key(run: Json) -> Key:
    return run["model"], run["suite"]


def _on_its_suite(sides: dict[str, T], arm: str | None, run: Json, name: str) -> T:
    suite = f"{plain_suite(run['suite'], run['arm'])}+{arm}" if arm else run["suite"]
    if suite not in sides:
        raise _not_stored(name, f"It has no scores on {suite}.")
    return sides[suite]


def _not_stored(name: str, cause: str) -> InputError:
    return InputError(
        f"The baseline {name!r} is neither stored nor made by this run, so nothing was bought. {cause} "
        "Run the baseline first, without --baseline."
    )
