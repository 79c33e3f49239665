"""A new run over the replies that earlier results took, so that they can be scored again."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from ...checkers import CodeNotGiven, find_checker, read_code
from ...core import Config, Description, InputError, Json, RunOptions, SuiteCode, printable, suite_file
from ...endpoints import Model, check_model, resolve_model
from ...store import DamagedFile, Store, paths, read_plan, schemas
from ...suites import load_suites
from .._model_version import step_in
from .._results import CellGroup, Job, Result, new_run_id, result_id
from ..conversations import reviewed_table
from ._checked_run import check_names
from ._judge_version import judge_version
from ._plan import JUDGES_ITSELF, Origin, checker_versions, judging, record_run
from ._stored_code import code_of_results
from ._stored_results import stored_results

log = logging.getLogger("heedbench")


@dataclass(frozen=True)
class StoredResult:
    run: Json  # its row of RUNS
    cells: list[Json]
    code: SuiteCode | None

    def groups(self, result_id: str) -> list[CellGroup]:
        """This result's groups of cells, under the given id, which may be that of a new result."""
        places = {c["examples_hash"]: (c["task"], c["setting"]) for c in self.cells if c["examples_hash"]}
        return [
            CellGroup(result_id, examples_hash, (self.run["model"], self.run["suite"], *place), self.code)
            for examples_hash, place in places.items()
        ]


class Rejudging:
    """A checked judge that is to judge stored answers again.

    It has slots, or Prefect would store its attributes, headers and all, as a flow's parameter.
    """

    __slots__ = ("_judge", "options")

    def __init__(self, options: RunOptions, config: Config) -> None:
        assert options.judge
        self.options = options
        self._judge: Model = resolve_model(options.judge, config, options)
        check_model(self._judge, options)

    def judging(self, result_id: str, run: Json) -> Result:
        """The judge's Result for a new result that is made from this row of RUNS."""
        judge = replace(self._judge, secrets=tuple(Description.from_json(run["description"]).secrets))
        return judging(result_id, run["suite"], judge, self.options, is_tested=False)

    def jobs(self, store: Store, run_id: str, groups: list[CellGroup]) -> list[Job]:
        """The judge's job for each group. The tested model is not asked, and need not even be configured."""
        runs = {run["result_id"]: run for run in read_plan(store, run_id).results}
        judges = {result_id: self.judging(result_id, run) for result_id, run in runs.items()}
        return [
            Job(replace(judge, judge=judge), group, 0, runs[judge.id]["allow_unanswered"])
            for group in groups
            for judge in [judges[group.result_id]]
        ]


def results_to_rescore(
    store: Store,
    models: list[str],
    suites: list[str],
    code: Sequence[str] = (),
    *,
    warn: bool = True,
    only_judged: bool = False,
) -> list[StoredResult]:
    """The finished results of these models and suites; of those that asked the same, only the newest.

    A suite may be given as its file. A result can use no Python but the files in `code`, and those that a
    suite's file names. With `warn`, the log says which results are left out.
    """
    arms = [arm for name in suites if suite_file(name) for arm in load_suites(name, code=code)]
    names = [*(arm.name for arm in arms), *(name for name in suites if not suite_file(name))]
    stored = _newest_finished(store, models, names, warn)
    if only_judged and not (stored := [(run, cells) for run, cells in stored if run["judge"]]):
        raise InputError(
            "None of those results has a judged rule. `heedbench run --judge MODEL` adds the rule `helped` "
            "to your own prompt's suite, and reuses its stored answers."
        )
    results, left_out = [], []
    for (run, cells), found in zip(
        stored, code_of_results(store, stored, read_code(code), arms), strict=True
    ):
        if isinstance(found, CodeNotGiven):
            left_out.append(_how_to_score(store, run, found))
        else:
            if found and found.checkers:
                found.checkers.load()  # a broken file is refused before anything starts
            results.append(StoredResult(run, cells, found))
    reasons = "\n".join(dict.fromkeys(left_out))
    if not results:
        raise InputError(reasons)
    if reasons and warn:
        log.warning(reasons)
    return results


def _newest_finished(
    store: Store, models: list[str], suites: list[str], warn: bool
) -> list[tuple[Json, list[Json]]]:
    """The row of RUNS and the cells of each finished result; of those that asked the same, the newest."""
    stored = stored_results(store, warn=warn)
    check_names("model", models, (run["model"] for run, _ in stored))
    check_names("suite", suites, (run["suite"] for run, _ in stored))
    newest: dict[tuple[object, ...], tuple[Json, list[Json]]] = {}
    for run, cells in stored:
        wanted = run["model"] in (models or [run["model"]]) and run["suite"] in (suites or [run["suite"]])
        if wanted and any(
            map(store.exists, (paths.validations(run["result_id"]), paths.finished(run["run_id"])))
        ):
            asked = [run[name] for name in ("model", "suite", "source", "request_params", "samples")]
            newest[*asked, step_in(run["tags"]), *(cell["examples_hash"] for cell in cells)] = run, cells
    if not newest:
        raise InputError(f"The store {store.url} has no finished result to score. `heedbench run` makes one.")
    return list(newest.values())


def _how_to_score(store: Store, run: Json, lack: CodeNotGiven) -> str:
    suite = printable(run["suite"])
    narrowed = [] if suite_file(suite) else ["--suite", suite]  # there, a file's name would open the file
    command = shlex.join(["heedbench", "score", "--store", store.url, *narrowed, *lack.options])
    return f"{suite} is not scored again, and keeps its scores: {lack.cause} If you trust it, run: {command}"


def plan_rescoring(
    store: Store,
    results: list[StoredResult],
    origin: Origin,
    allow_unanswered: float | None,
    rejudging: Rejudging | None = None,
) -> tuple[str, list[CellGroup]]:
    """Record a new run with copies of the results' answers, and return its id and its groups.

    Without `rejudging`, the stored judgements are copied too.
    """
    run_id, runs, cells, groups = new_run_id(), [], [], []
    for old in results:
        new_id = result_id(run_id, len(runs))
        own = old.groups(new_id)
        try:
            files = [paths.examples(group.examples_hash) for group in own]
            names = store.read(files, schemas.EXAMPLES, ["checker"])["checker"]
            versions = checker_versions(find_checker(name, old.code) for name in set(names.to_pylist()))
            _copy_answers(store, old.run, own, with_judgements=bool(old.run["judge"]) and not rejudging)
        except DamagedFile as damage:
            log.warning(
                f"{damage} So {old.run['model']} on {old.run['suite']} is not scored. "
                "Run it again: its stored replies are reused."
            )
            continue
        allowed = old.run["allow_unanswered"] if allow_unanswered is None else allow_unanswered
        changed = {"allow_unanswered": allowed, "checker_version": versions, "gated": False}
        if rejudging:
            changed |= _judged_by(rejudging.judging(new_id, old.run), old.run)
        runs.append(old.run | {"result_id": new_id, "code": old.code and old.code.location} | changed)
        cells += [cell | {"result_id": new_id} for cell in old.cells]
        groups += own
    if not runs:
        raise InputError("No result is whole enough to be scored.")
    record_run(store, run_id, origin, runs, cells)
    return run_id, groups


def _judged_by(judge: Result, run: Json) -> Json:
    """The columns of RUNS that a new judge changes."""
    deviations = (run["deviations"] or "").replace(JUDGES_ITSELF, "").split()
    if (judge.model.address.name, judge.model.id) == (run["endpoint"], run["model_id"]):
        deviations.append(JUDGES_ITSELF)
    return {
        "judge": judge.model.name,
        "judge_version": judge_version(judge),
        "deviations": " ".join(deviations),
    }


def _copy_answers(store: Store, old_run: Json, groups: list[CellGroup], *, with_judgements: bool) -> None:
    copies = {}
    for group in groups:
        old = CellGroup(old_run["result_id"], group.examples_hash, group.names)
        copies[group.answers] = reviewed_table(store.read([old.answers], schemas.ANSWERS))
        if with_judgements:
            copies[group.judgements] = store.read([old.judgements], schemas.JUDGEMENTS)
    for path, table in copies.items():  # only once all have been read
        store.write(path, table.set_column(0, "result_id", pa.repeat(groups[0].result_id, len(table))))
