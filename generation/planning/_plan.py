"""Recording in the store what a run is going to do."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pyarrow as pa

from ...checkers import Checker, find_checker
from ...core import ADAPTIVE, CHATS_CUT_SHORT, SIMULATED, Cell, Description, Example, Json, RunOptions, Suite
from ...endpoints import LOCAL_DEVIATION, LOCAL_SAMPLING, Model
from ...store import Store, paths, schemas
from .._examples import save_examples
from .._model_version import version_of
from .._results import DEFAULT_SNAPSHOT, CellGroup, Job, Result, new_run_id, now, result_id
from ._checked_run import CheckedRun, Selection
from ._judge_version import judge_version
from ._players import playing

JUDGE_PARAMS = {"temperature": 0, "max_tokens": 2048}
JUDGES_ITSELF = "The model judges itself, and models favour their own answers."


@dataclass(frozen=True)
class Origin:
    """What started a run."""

    trigger: str
    flow_run_id: str | None = None
    run_id: str | None = None  # where its first requests were sent before it was planned


@dataclass(frozen=True)
class Plan:
    run_id: str
    jobs: list[Job]


def results_of(checked: CheckedRun, run_id: str) -> list[tuple[Result, Selection]]:
    options, results = checked.options, []
    for index, (model, selection, samples) in enumerate(checked.entries):
        result = Result(
            result_id(run_id, index),
            model,
            selection.suite.name,
            model.params(selection.suite.params, options.max_tokens),
            samples,
            checked.snapshot_of(model),
            version=version_of(model, options, is_tested=True),
        )
        if judge := selection.judge:
            result = replace(
                result, judge=judging(result.id, result.suite, judge, options, is_tested=checked.tests(judge))
            )
        players = {
            role: playing(result, player, options, is_tested=checked.tests(player))
            for role, player in selection.players.items()
        }
        results.append((replace(result, players=players), selection))
    return results


def judging(result_id: str, suite: str, judge: Model, options: RunOptions, *, is_tested: bool) -> Result:
    """The Result under which a result's judge is asked: it has the same id, and the judge as its model."""
    # A judge keeps the default snapshot, so that an answer which recurs is not judged again.
    # One that is an application does not, since its code may have changed.
    snapshot = (options.snapshot or judge.fresh_snapshot) if judge.is_application else None
    return Result(
        result_id,
        judge,
        suite,
        judge.params(JUDGE_PARAMS, None),
        samples=1,
        snapshot=snapshot or DEFAULT_SNAPSHOT,
        version=version_of(judge, options, is_tested=is_tested),
    )


def plan_run(store: Store, checked: CheckedRun, origin: Origin) -> Plan:
    """Store the run's examples, cells and results, so that everything after needs only the store."""
    run_id, jobs, runs, cells = origin.run_id or new_run_id(), [], [], []
    selections = {id(selection): selection for _, selection, _ in checked.entries}
    saved = {key: _save_selection(store, selection) for key, selection in selections.items()}
    for result, selection in results_of(checked, run_id):
        groups = saved[id(selection)]
        for (task, setting), (examples_hash, turns) in groups.items():
            names = result.model.name, result.suite, task, setting
            group = CellGroup(result.id, examples_hash, names, selection.suite.code)
            jobs.append(Job(result, group, turns * result.samples, checked.options.allow_unanswered))
        runs.append(run_row(result, selection, checked.options) | {"gated": checked.is_gated})
        for cell in selection.suite.examples:
            cells.append(
                {"result_id": result.id, **cell._asdict(), **asdict(selection.suite.traits[cell])}
                | {"metric": selection.suite.description.metric}
                | {"examples_hash": groups[cell[:2]][0] if cell in selection.examples else None}
            )
    record_run(store, run_id, origin, runs, cells)
    return Plan(run_id, jobs)


def record_run(store: Store, run_id: str, origin: Origin, runs: list[Json], cells: list[Json]) -> None:
    shared = asdict(origin) | {"run_id": run_id, "started_at": now()}
    store.write(paths.cells(run_id), pa.Table.from_pylist(cells, schemas.CELLS))
    store.write(paths.run(run_id), pa.Table.from_pylist([row | shared for row in runs], schemas.RUNS))


def save_image(store: Store, suite: Suite, name: str) -> None:
    image = suite.images[name]
    if store.size(paths.image(name)) != (image.stat().st_size if isinstance(image, Path) else len(image)):
        store.write_bytes(paths.image(name), image.read_bytes() if isinstance(image, Path) else image)


def _save_selection(store: Store, selection: Selection) -> dict[tuple[str, ...], tuple[str, int]]:
    """Store the examples and images. Return the file's hash and count of turns for each task and setting."""
    for name in selection.images():
        save_image(store, selection.suite, name)
    groups: dict[tuple[str, ...], list[tuple[Cell, Example]]] = defaultdict(list)
    for cell, examples in selection.examples.items():
        groups[cell[:2]] += [(cell, example) for example in examples]
    return {
        group: (save_examples(store, examples), sum(len(example.turns) for _, example in examples))
        for group, examples in groups.items()
    }


def run_row(result: Result, selection: Selection, options: RunOptions) -> Json:
    """A result's row of RUNS, without what `record_run` adds."""
    model, suite, settings = result.model, selection.suite, {cell.setting for cell in selection.examples}
    checkers = {find_checker(examples[0].checker, suite.code) for examples in selection.examples.values()}
    return {
        "result_id": result.id,
        "model": model.name,
        "suite": result.suite,
        "snapshot": result.snapshot,
        "limited": options.limit is not None or selection.cuts_chats,
        "example_limit": options.limit,
        "samples": result.samples,
        "allow_unanswered": options.allow_unanswered,
        "endpoint": model.address.name,
        "model_id": model.id,
        "source": result.source,
        "family": model.traits.family,
        "size": model.traits.size,
        "request_params": json.dumps(result.params, sort_keys=True),
        "data_hash": selection.suite.data_hash,
        "checker_version": checker_versions(checkers),
        "deviations": " ".join(_deviations(result, selection)),
        "description": _description(suite).to_json(),
        "arm": suite.arm,
        "tags": options.tags,
        "judge": result.judge and result.judge.model.name,
        "judge_version": result.judge and judge_version(result.judge),
        "code": suite.code and suite.code.location,
        "user_model": suite.user if SIMULATED in settings else None,
        "attacker": suite.attacker if ADAPTIVE in settings else None,
    }


def checker_versions(checkers: Iterable[Checker]) -> str:
    """The version that all the checkers share, or else each one's name and version."""
    versions = {checker.name: str(checker.version) for checker in checkers}
    if len(distinct := set(versions.values())) == 1:
        return distinct.pop()
    return ", ".join(f"{name} {version}" for name, version in sorted(versions.items()))


def _description(suite: Suite) -> Description:
    settings = dict.fromkeys(cell.setting for cell in suite.examples)
    explained = [name for name in suite.description.meanings if name in settings]
    return replace(
        suite.description,
        settings=list(dict.fromkeys([*explained, *settings])),
        tasks=sorted({cell.task for cell in suite.examples}),
    )


def _deviations(result: Result, selection: Selection) -> list[str]:
    found, planned = list(selection.suite.deviations), selection.suite.params
    for name, value in result.params.items():
        if value != planned.get(name) and value != LOCAL_SAMPLING:
            protocol = f", not {planned[name]}" if name in planned else ""
            found.append(f"The request's {name} is {json.dumps(value)}{protocol}.")
    found += [f"The request has no {name}." for name in result.model.traits.omit if name in planned]
    if result.model.traits.system_role != "system":
        found.append("System messages are sent in the developer role.")
    if (judge := selection.judge) and (judge.id, judge.address.name) == (
        result.model.id,
        result.model.address.name,
    ):
        found.append(JUDGES_ITSELF)
    if selection.cuts_chats:
        found.append(CHATS_CUT_SHORT)
    if result.model.address.is_local and any(examples[0].tools for examples in selection.examples.values()):
        found.append(LOCAL_DEVIATION)
    return found
