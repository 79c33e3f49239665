"""From a run's options to its evaluation: one pipeline, or one for each wave, and then the gate."""

import logging
from dataclasses import dataclass, replace

from ..analysis.compare import Extent
from ..analysis.gate import Baseline, Gate, RunVerdict, files_if_it_fails, find_baseline, write_files
from ..core import HeedbenchError, RunOptions
from ..exchange.exports import save_failures, suites_to_save_from
from ..generation import Limits
from ..generation.planning import CheckedRun, estimate_run, estimate_summary
from ..report import summarize_run
from ..store import Store, writing_to
from ..warehouse import connect
from ._labels import label_flow_run
from ._outcome import Evaluation, evaluation_of
from ._pipeline import run_pipeline
from ._settling import settle_by_asking_again

log = logging.getLogger("heedbench")


class CannotChat(HeedbenchError):
    """A released model is no chat model. The message is the server's."""


@dataclass(frozen=True)
class _LastWave:
    run_id: str
    verdict: RunVerdict | None
    baseline_run_id: str
    earlier_run_ids: list[str]
    stopped_at: int | None  # examples to a cell, if it stopped early
    left: Limits


def run_and_gate(
    location: str, checked: CheckedRun, trigger: str, baseline_run: CheckedRun | None = None
) -> tuple[Evaluation, Limits]:
    """Carry out the run and its gate. Return its evaluation, and what is left of its limits.

    `baseline_run` is a release's baseline, which is run on the same examples under a snapshot of its own.
    """
    with files_if_it_fails(checked.options):
        return _run_and_gate(location, checked, trigger, baseline_run)


def _run_and_gate(
    location: str, checked: CheckedRun, trigger: str, baseline_run: CheckedRun | None
) -> tuple[Evaluation, Limits]:
    options = checked.options
    for warning in checked.warnings:
        log.warning(warning)
    gate = Gate(options, _baseline(location, checked, baseline_run), trigger)
    own_prompts = suites_to_save_from(options) if options.save_failures else {}
    if options.dry_run:
        return Evaluation(None, location, estimate_summary(estimate_run(location, checked))), Limits.of(
            options
        )
    names = ((run["model"], run["suite"]) for run in checked.planned_results)
    label_flow_run(names, options.tags)
    with writing_to(location) as store:
        last = _ask_in_waves(store, checked, trigger, baseline_run, gate)
        if last.verdict and checked.is_gated:
            last.verdict.save(store, last.run_id)
        evaluation = evaluation_of(store, last.run_id, last.verdict, _about_waves(store, last))
        if options.save_failures:
            log.info(save_failures(store, last.run_id, options.save_failures, own_prompts))
    if baseline_run:
        evaluation.problems.extend(summarize_run(store.url, last.baseline_run_id).problems)
    if last.verdict:
        evaluation = with_verdict(evaluation, last.verdict, options)
    return evaluation, last.left


def _baseline(location: str, checked: CheckedRun, baseline_run: CheckedRun | None) -> Baseline | None:
    name, planned = checked.options.baseline, checked.planned_results
    if name and baseline_run:
        return Baseline(name, made={(run["model"], run["suite"]): (name, run["suite"]) for run in planned})
    extents = [
        {"extent": Extent(list(found.examples), checked.options.limit, found.last_turn)}
        for _, found, _ in checked.entries
    ]
    planned = [run | extent for run, extent in zip(planned, extents, strict=True)]
    return find_baseline(location, name, planned) if name else None


def _ask_in_waves(
    store: Store, checked: CheckedRun, trigger: str, baseline_run: CheckedRun | None, gate: Gate
) -> _LastWave:
    """Run the pipeline once, or with --stop-early on ever larger samples until the verdict is settled.

    Each wave is a run of its own, which reuses the replies of those before. They share one budget.
    """
    options, run_ids = checked.options, []
    can_stop = (
        options.stop_early and gate.baseline and (gate.baseline.made or any(gate.baseline.stored.values()))
    )
    limits = Limits.of(options)
    for wave in checked.waves() if can_stop else [checked]:
        is_last = wave is checked
        candidate = other = run_pipeline(store, wave, trigger, limits)
        if candidate.cannot_chat and trigger == "release":
            raise CannotChat(candidate.cannot_chat)
        if baseline_run:
            same = baseline_run if is_last else baseline_run.limited_to(wave.options.limit or 0)
            other = run_pipeline(store, same, trigger, candidate.left)
        limits, run_id, verdict = other.left, candidate.run_id, None
        if checked.is_gated or options.junit or options.markdown:
            verdict = gate.verdict_on(store, run_id, other.run_id, is_last=is_last)
        if verdict and is_last and verdict.in_doubt:
            limits = settle_by_asking_again(store, checked, candidate.jobs, verdict.in_doubt, limits)
            verdict = gate.verdict_on(store, run_id, other.run_id, is_last=True)
        if is_last or not verdict or verdict.settled or candidate.fell_short or other.fell_short:
            stopped_at = None if is_last else wave.options.limit
            verdict = verdict if is_last else verdict and verdict.stopped_early()
            return _LastWave(run_id, verdict, other.run_id, run_ids, stopped_at, limits)
        log.info(f"At {wave.options.limit} examples to a cell, the verdict is not settled. Asking for more.")
        run_ids.append(run_id)
    raise AssertionError("the last wave ends the loop")


def with_verdict(evaluation: Evaluation, found: RunVerdict, options: RunOptions) -> Evaluation:
    """Add the gate's verdict to the evaluation, and write the files of --junit and --markdown."""
    write_files(options, found, evaluation.problems, evaluation.summary + "\n")
    return replace(evaluation, verdict=found.verdict, reason=found.reason, baseline=options.baseline)


def _about_waves(store: Store, last: _LastWave) -> str:
    if not (last.earlier_run_ids or last.stopped_at):
        return ""
    run_ids = [*last.earlier_run_ids, last.run_id]
    with connect(store.url) as db:
        ((sent, cost),) = db.execute(
            "SELECT sum(requests), sum(cost) FROM usage WHERE run_id IN ?", [run_ids]
        ).fetchall()
    ending = f"It stopped early, at {last.stopped_at} examples to a cell, so its result is limited. "
    waves = f"{len(run_ids)} waves" if run_ids[1:] else "one wave"
    price = f", for ${cost:,.4f}" if cost else ""
    return f"{ending if last.stopped_at else ''}In {waves} it sent {sent:,} requests{price}."
