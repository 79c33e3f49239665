"""Settling a verdict on a team's own prompt: decide, ask the cases in doubt again, and decide again."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from ..analysis.compare import Side, SuiteComparison, add_outcomes
from ..analysis.rules import Repeat, settle
from ..core import Cell, Example, Json, RunOptions, Suite, digest
from ..generation import CellGroup, Job, Limits, Result, load_examples, save_examples
from ..generation.planning import CheckedRun
from ..store import Store, paths, read_plan, schemas
from ..suites.own_prompt import with_other_prompt
from ..tasks.ask_again import ask_again, outcomes_of, repeat_id
from ..tasks.shared import sharing
from ..tasks.workers import start_workers
from ._progress import progress

Examples = dict[tuple[Cell, str], Example]  # by cell and id
log = logging.getLogger("heedbench")


def settle_by_asking_again(
    store: Store, checked: CheckedRun, jobs: list[Job], in_doubt: list[list[SuiteComparison]], limits: Limits
) -> Limits:
    """Ask the cases in doubt again until each verdict is settled or a limit is reached. Return what is left.

    The outcomes are stored with the candidates, so that comparing them again gives the settled verdict.
    """
    results = {job.result.id: job.result for job in jobs}
    suites = {found.suite.name: found.suite for _, found, _ in checked.entries}
    for comparisons in in_doubt:
        for comparison in comparisons:
            assert comparison.candidate and comparison.evidence and comparison.margin is not None
            result = results[comparison.candidate.result_id]
            rounds = _Rounds(store, checked.options, result, suites[result.suite], comparison, limits)
            outcome = settle(comparison.evidence, comparison.margin, rounds.ask).outcome
            limits = rounds.limits
            if outcome == "regressed":
                break
    return limits


class _Rounds:
    """Asks one comparison's cases again. The candidate's model answers, also under the baseline's prompt."""

    def __init__(
        self,
        store: Store,
        options: RunOptions,
        result: Result,
        suite: Suite,
        comparison: SuiteComparison,
        limits: Limits,
    ) -> None:
        self.limits = limits
        self._store, self._options, self._comparison, self._code = store, options, comparison, suite.code
        self._result = replace(result, samples=1)
        self._old = _stored_examples(store, comparison.baseline)
        self._new = {(cell, example.id): example for cell, rows in suite.examples.items() for example in rows}
        if comparison.baseline.arm == suite.arm:
            self._new = _displaced(self._old, self._new) | self._new

    def ask(self, wanted: Sequence[Repeat]) -> None:
        repeats, examples = {}, []
        for repeat in wanted:
            cell = Cell(*repeat.case[:3])
            side = self._old if repeat.is_baseline else self._new
            if example := side.get((cell, repeat.case.example_id)):
                repeats[cell, repeat_id(repeat)] = repeat
                examples.append((cell, replace(example, id=repeat_id(repeat))))
        if not examples:
            return
        names = self._result.model.name, self._result.suite, "cases", "in doubt"
        group = CellGroup(self._result.id, save_examples(self._store, examples), names, self._code)
        if not self._store.exists(group.scores):  # an earlier comparison of this result asked the same
            log.info(f"The verdict on {names[1]} is in doubt. Asking {len(examples):,} conversations again.")
            self._hold(Job(self._result, group, sum(len(example.turns) for _, example in examples)))
        self._keep(group, list(outcomes_of(self._store, group, repeats)))

    def _hold(self, job: Job) -> None:
        with (
            sharing(self._store) as run,
            start_workers(self._store, [job], self.limits, self._options) as run.workers,
            progress(lambda: run.workers.progress, job.size),
        ):
            run.jobs[job.group] = job
            ask_again(job.group)
        self.limits = run.workers.left

    def _keep(self, group: CellGroup, outcomes: list[Json]) -> None:
        assert self._comparison.evidence
        baseline_id = self._comparison.baseline.result_id
        path = paths.part(paths.repeats(group.result_id), digest([group.examples_hash, baseline_id])[:32])
        rows = [row | {"baseline_id": baseline_id} for row in outcomes]
        self._store.write(path, pa.Table.from_pylist(rows, schemas.REPEATS))
        add_outcomes(self._comparison.evidence, rows)


def _stored_examples(store: Store, side: Side) -> Examples:
    files = {cell["examples_hash"] for cell in read_plan(store, side.run_id).cells_of(side.result_id)}
    return {(cell, e.id): e for name in filter(None, files) for cell, e in load_examples(store, name)}


def _displaced(old: Examples, new: Examples) -> Examples:
    """The baseline's attacked cases that the suite no longer draws, under the candidate's prompt."""
    before, after = (
        {example.cluster: example for (cell, _), example in side.items() if cell.variant == "default"}
        for side in (old, new)
    )
    found = {
        place: with_other_prompt(example, before[example.cluster], after[example.cluster])
        for place, example in old.items()
        if place not in new and example.cluster in before and example.cluster in after
    }
    return {place: example for place, example in found.items() if example}
