"""The flow that looks for a better prompt.

search ─► the pipeline, for the original and the finalist on the held-out part ─► the gate ─► report
"""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from prefect.utilities.annotations import quote
from pydantic_core import to_jsonable_python

from ..analysis.gate import Baseline, Gate, ResultVerdict, RunVerdict
from ..analysis.rules import Gain, gain_in
from ..core import HeedbenchError, RunOptions, load_config, markdown_text, mask_secrets, parse_form
from ..generation import BYTES_PER_TOKEN, Limits
from ..generation.improving import CheckedImprovement, Found, check_improvement, earlier_tests
from ..generation.planning import CheckedRun
from ..report import held_out_summary, prompt_difference
from ..store import Store, writing_to
from ..tasks.search import search
from ._deployed import end_with_serve, store_for
from ._labels import label_flow_run
from ._outcome import Evaluation, conclude, evaluation_of, logged_and_reported
from ._pipeline import run_pipeline
from ._server import self_serving_flow
from ._settling import settle_by_asking_again

NOT_PROVED = "No gain is proved, so nothing was written."
log = logging.getLogger("heedbench")


@self_serving_flow("heedbench-improve")
def improve(
    model: str,
    suite: str | Path,
    output: str | Path,
    *,
    writer: str | None = None,
    budget: float | None = None,
    max_requests: int | None = None,
    judge: str | None = None,
    config: str | Path | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    max_tokens: int | None = None,
    snapshot: str | None = None,
    tags: Any = None,
    store: str | Path | None = None,
) -> Evaluation:
    """Search for a prompt that breaks fewer rules. The parameters are the options of `heedbench improve`.

    The verdict is `pass` only if the gain is proved, and only then is `output` written.
    """
    given = {name: value for name, value in locals().items() if name in RunOptions.model_fields}
    given = {name: value for name, value in given.items() if value is not None}
    end_with_serve()
    with logged_and_reported():
        options = parse_form(RunOptions, to_jsonable_python(given | {"models": model, "suites": suite}), "")
        configuration = load_config(config)
        checked = check_improvement(options, writer, Path(output).expanduser(), configuration)
        for warning in checked.whole.warnings:
            log.warning(warning)
        names = [(run["model"], run["suite"]) for run in checked.whole.planned_results]
        label_flow_run(names, options.tags)
        with writing_to(store_for(configuration, options.store)) as opened:
            evaluation = _search_and_test(opened, checked)
        return conclude(evaluation)


def _search_and_test(store: Store, checked: CheckedImprovement) -> Evaluation:
    found, left = search(store, quote(checked))  # or Prefect would walk through every example
    if not found.finalist:
        told = [NOT_PROVED, found.account, _spending(checked, left)]
        summary = "\n\n".join(map(markdown_text, told))
        return Evaluation(None, store.url, summary, verdict="inconclusive", reason=found.account)
    log.info(f"The finalist meets the original on {len(found.held_out.turns):,} held-out conversations.")
    verdict, gain, left = _test(store, checked.test_of(found.finalist, found.held_out), left)
    result = verdict.results[-1]
    is_proved = bool(gain and gain.is_clear and result.verdict == "pass")
    evaluation = _recorded(store, verdict, is_proved=False)  # until the run is known to have no problem
    if is_proved := is_proved and not evaluation.problems:
        evaluation = _recorded(store, verdict, is_proved=True)
        _write(checked.output, found.finalist)
    reason = f"The gain is proved, and the new prompt is in {checked.output}." if is_proved else NOT_PROVED
    summary = [
        markdown_text(reason),
        markdown_text(found.account),
        prompt_difference(checked.original, found.finalist, checked.description.secrets),
        held_out_summary(result, gain),
        markdown_text(" ".join([*_limits_still_broken(checked, result), _added_tokens(checked, found)])),
        markdown_text(f"Run {evaluation.run_id} holds the test. {_spending(checked, left)}"),
    ]
    outcome = "pass" if is_proved else "regressed" if result.verdict == "regressed" else "inconclusive"
    return replace(evaluation, summary="\n\n".join(summary), verdict=outcome, reason=reason)


def _test(store: Store, test: CheckedRun, limits: Limits) -> tuple[RunVerdict, Gain | None, Limits]:
    """Run the held-out test. Return the verdict, the gain (None if it is incomplete) and the limits left."""
    original, finalist = ((run["model"], run["suite"]) for run in test.planned_results)
    gate = Gate(test.options, Baseline(original[1], made={finalist: original}))
    run = run_pipeline(store, test, "manual", limits)
    verdict, gain, left = gate.verdict_on(store, run.run_id, run.run_id, is_last=True), None, run.left
    comparison = verdict.results[-1].comparison
    if comparison and comparison.evidence and all(r.side.status == "complete" for r in verdict.results):
        gain = gain_in(comparison.evidence, earlier_tests(store, test, run.run_id))
    if gain and gain.is_clear and verdict.in_doubt:
        left = settle_by_asking_again(store, test, run.jobs, verdict.in_doubt, left)
        verdict = gate.verdict_on(store, run.run_id, run.run_id, is_last=True)
    return verdict, gain, left


def _recorded(store: Store, verdict: RunVerdict, is_proved: bool) -> Evaluation:
    """Store the verdict, and return the run's evaluation.

    The gate's `pass` only says that nothing got worse, so with no proved gain it is stored as `inconclusive`.
    """
    *others, finalist = verdict.results
    if finalist.verdict == "pass" and not is_proved:
        finalist = replace(finalist, verdict="inconclusive", reason=NOT_PROVED)
    replace(verdict, results=[*others, finalist]).save(store, finalist.side.run_id)
    return evaluation_of(store, finalist.side.run_id, verdict)


def _write(output: Path, prompt: str) -> None:
    try:
        with output.open("x", encoding="utf-8", newline="") as file:
            file.write(f"{prompt}\n")
    except OSError as error:
        raise HeedbenchError(
            f"The gain is proved, but {output} cannot be written: {error.strerror}. "
            "The same command with another --output buys nothing again."
        ) from None


def _limits_still_broken(checked: CheckedImprovement, result: ResultVerdict) -> list[str]:
    description = checked.description
    return [
        mask_secrets(
            f"The finalist still breaks {rule} more than its max_broken allows.", description.secrets
        )
        for rule, most in description.max_broken.items()
        if sum(row["broken"] for row in result.rules if row["rule"] == rule) > most
    ]


def _added_tokens(checked: CheckedImprovement, found: Found) -> str:
    added_bytes = len((found.finalist or "").encode()) - len(checked.original.encode())
    tokens = found.added_tokens or round(added_bytes / BYTES_PER_TOKEN)
    count = f"{abs(tokens):,}" if found.added_tokens else f"about {abs(tokens):,}"
    unit = "token" if abs(tokens) == 1 else "tokens"
    return f"The finalist {'saves' if tokens < 0 else 'adds'} {count} {unit} a request."


def _spending(checked: CheckedImprovement, left: Limits) -> str:
    limits, spent = Limits.of(checked.whole.options), []
    if math.isfinite(limits.requests):
        spent.append(f"sent {limits.requests - left.requests:,.0f} of its {limits.requests:,.0f} requests")
    if math.isfinite(limits.dollars):
        spent.append(f"spent ${limits.dollars - left.dollars:,.4f} of its ${limits.dollars:,.4f}")
    return f"This command {' and '.join(spent)}."
